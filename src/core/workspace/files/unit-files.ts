import { accessSync, constants, existsSync } from 'node:fs';
import { isAbsolute, join, posix, resolve } from 'node:path';
import { plural } from '../../base/text';
import type { ProtectedFiles } from '../protect/protected-files';
import { type Blobs, hashOf } from '../checkout/blobs';
import { changeOf, type FileChange, FOLDER_HASH, isAboutFolder } from '../checkout/changes';
import { type Checkout, relocated } from '../checkout/checkout';
import { WriteRefused } from '../checkout/versions';
import { applyEdits, applyRewrite, type Edit, refusePlaceholder } from '../edit/edit';
import { refuseBrokenJson } from '../edit/json';
import { isBinary, loadFile, MAX_FILE_BYTES, type ResolvedPath, type StoredFile } from './disk';
import { excerptOf, type LineRange } from './excerpt';
import { resolveInside } from './guard';
import { isLink } from './links';
import { mask, toText } from './mask';
import { Refusal, refusingBadPath } from './refusal';
import { resolveToRead, type Roots } from './siblings';

export interface PermitRequest {
  /** Deleting a protected file is a `protected-edit` with no `after`. */
  kind: 'delete' | 'protected-edit';
  path: string;
  before?: string;
  after?: string;
}

export interface UnitFilesOptions {
  checkout: Pick<Checkout, 'root' | 'workspace' | 'changes' | 'write'>;
  blobs: Blobs;
  /** Throws a `Refusal` to deny. `why` is what the agent is told then. */
  permit: (request: PermitRequest, why: string) => Promise<void>;
  protectedFiles?: ProtectedFiles;
  isUnsaved?: (absolute: string) => boolean;
}

type OpenFile = StoredFile & { place: ResolvedPath };

/** The tools' way to a checkout's files, and the only place where they write. Text comes out redacted. */
export class UnitFiles {
  /** The files that the disk would not let it write, until it has. */
  readonly refusedByDisk = new Set<string>();
  /** Each file as the agent last knew it, and how many lines from its top it was shown, if it read it at all. */
  private readonly known = new Map<string, { hash: string; linesRead?: number }>();

  constructor(private readonly options: UnitFilesOptions) {}

  get roots(): Roots {
    return this.options.checkout;
  }

  read(path: string, range: LineRange = {}): string {
    const { place, bytes } = this.openText(this.locateToRead(path));
    const { text, start, end, isLast } = excerptOf(shown(bytes), range);
    const hash = hashOf(bytes);
    const known = this.known.get(place.relative);
    const soFar = known?.hash === hash ? (known.linesRead ?? 0) : 0;
    const reached = isLast ? Infinity : Math.max(soFar, end);
    this.known.set(place.relative, { hash, linesRead: start > soFar + 1 ? soFar : reached });
    return text;
  }

  readWhole(path: string): string {
    const { place, bytes } = this.openText(this.locate(path));
    this.known.set(place.relative, { hash: hashOf(bytes), linesRead: Infinity });
    return shown(bytes);
  }

  /** Makes all of the edits, in order, or none. */
  async edit(path: string, edits: Edit[]): Promise<string> {
    const { place, ...file } = this.openText(this.locate(path));
    this.confirmKnown(place, file);
    const { bytes, where } = applyEdits(file.bytes, edits);
    if (bytes.equals(file.bytes))
      throw new Refusal('invalid', `${place.relative} is unchanged: new_text is the same as old_text.`);
    refuseBrokenJson(place.relative, file.bytes, bytes);
    await this.change(place, file, bytes, this.known.get(place.relative)?.linesRead);
    return `Edited ${place.relative} ${where}.`;
  }

  async write(path: string, content: string): Promise<string> {
    const place = this.placeForFile(path);
    const file = loadFile(place);
    this.confirmKnown(place, file);
    if (file?.bytes.length) this.refuseBlindRewrite(place, shown(file.bytes), content);
    const bytes = applyRewrite(file?.bytes, content);
    if (bytes.length > MAX_FILE_BYTES) throw new Refusal('invalid', `${path} would be over 16 MiB.`);
    if (file?.bytes.equals(bytes)) return `${place.relative} already has that content.`;
    refuseBrokenJson(place.relative, file?.bytes, bytes);
    await this.change(place, file, bytes, Infinity);
    return `${file ? 'Rewrote' : 'Created'} ${place.relative} (${plural(bytes.length, 'byte')}).`;
  }

  /** The file keeps its bytes and its mode. */
  async move(from: string, to: string): Promise<string> {
    const { place, ...file } = this.openUnlinked(from);
    const target = this.placeForFile(to);
    if (loadFile(target))
      throw new Refusal('invalid', `${target.relative} exists already. Delete it first, or choose another name.`);
    await this.approve(place, file, null, false);
    await this.approve(target, undefined, file.bytes, false);
    if (!loadFile(place)?.bytes.equals(file.bytes)) throw changedSince(place);
    const version = { hash: this.options.blobs.put(file.bytes), mode: file.mode };
    const known = this.known.get(place.relative);
    this.commit(target, undefined, changeOf(target.relative, undefined, version));
    this.commit(place, file, changeOf(place.relative, version, undefined));
    this.known.delete(place.relative);
    if (known) this.known.set(target.relative, known);
    else this.known.delete(target.relative);
    return `Moved ${place.relative} to ${target.relative}.`;
  }

  async delete(path: string): Promise<string> {
    const { place, ...file } = this.openUnlinked(path);
    this.confirmKnown(place, file);
    await this.change(place, file, null);
    return `Deleted ${place.relative}.`;
  }

  /** For `saveAs`. It needs no earlier read, but a file that was read must still be as it was then. Bytes go in as they are. */
  async save(path: string, content: string | Buffer): Promise<void> {
    const place = this.placeForFile(path);
    const file = loadFile(place, Infinity);
    this.confirmKnown(place, file);
    const bytes = typeof content === 'string' ? applyRewrite(file?.bytes, content) : content;
    if (!file?.bytes.equals(bytes)) await this.change(place, file, bytes, Infinity);
  }

  /** Where a path leads. One that starts with the workspace's own folder means the same file in a copy. */
  locate(path: string): ResolvedPath {
    return resolveInside(this.roots.root, this.inCheckout(path));
  }

  /** As `locate`, but it may lead to another package of a monorepo. */
  locateToRead(path: string): ResolvedPath {
    return resolveToRead(this.roots, this.inCheckout(path));
  }

  /** The checkout has been put on a new base, or the agent starts afresh. */
  forgetReads(): void {
    this.known.clear();
  }

  private inCheckout(path: string): string {
    const { root, workspace } = this.options.checkout;
    return isAbsolute(path) ? relocated(path, workspace, root) : path;
  }

  private async change(
    place: ResolvedPath,
    file: StoredFile | undefined,
    bytes: Buffer | null,
    linesRead?: number,
  ): Promise<void> {
    const { checkout, blobs } = this.options;
    const path = place.relative;
    await this.approve(place, file, bytes, !bytes);
    const before = file && { hash: blobs.put(file.bytes), mode: file.mode };
    const earlier = checkout.changes.findLast((change) => change.path === path && !isAboutFolder(change));
    const mode = file?.mode ?? (earlier?.after === null && (earlier.mode ?? 0) <= 0o7777 ? earlier.mode : undefined);
    const after = bytes ? { hash: blobs.put(bytes), mode } : undefined;
    this.commit(place, file, changeOf(path, before, after));
    if (after) this.known.set(path, { hash: after.hash, linesRead });
    else this.known.delete(path);
  }

  private commit({ relative: path, absolute }: ResolvedPath, file: StoredFile | undefined, change: FileChange): void {
    const { checkout } = this.options;
    const write = (): void => {
      // Replacing a file asks only its folder for permission, but one marked read-only is meant to stay.
      if (file) accessSync(absolute, constants.W_OK);
      checkout.write([...missingFolders(checkout.root, path), change]);
    };
    try {
      refusingBadPath(path, write, true);
      this.refusedByDisk.delete(path);
    } catch (error) {
      const refusal =
        error instanceof WriteRefused ? new Refusal('disk', `${error.message} Leave it, and say so.`) : error;
      if (refusal instanceof Refusal && refusal.kind === 'disk') this.refusedByDisk.add(path);
      throw refusal;
    }
  }

  /** The user may take minutes to answer, and may change the file meanwhile. */
  private async approve(
    place: ResolvedPath,
    file: StoredFile | undefined,
    bytes: Buffer | null,
    isLoss: boolean,
  ): Promise<void> {
    const { checkout, protectedFiles, permit, isUnsaved } = this.options;
    const path = place.relative;
    const objection = protectedFiles?.objection(path, file?.bytes, bytes ?? undefined);
    if (objection || isLoss) {
      const before = file && shown(file.bytes);
      const after = bytes ? shown(bytes) : undefined;
      await permit(
        { kind: objection ? 'protected-edit' : 'delete', path, before, after },
        objection ?? 'Leave the file.',
      );
      const again = this.locate(path);
      const now = loadFile(again);
      const isSame = file && now ? file.bytes.equals(now.bytes) : file === now;
      if (!isSame || again.absolute !== place.absolute) throw changedSince(place);
    }
    if (isUnsaved?.(join(checkout.workspace, path))) {
      throw new Refusal('denied', `${path} has unsaved changes in the user's editor. Leave it, and say so.`);
    }
  }

  private confirmKnown(place: ResolvedPath, file: StoredFile | undefined): void {
    const known = this.known.get(place.relative);
    if (!known || (file && known.hash === hashOf(file.bytes))) return;
    if (file) throw changedSince(place);
    this.known.delete(place.relative);
    throw new Refusal(
      'stale',
      `${place.relative} was deleted after you read it. Write it again only if it must exist.`,
    );
  }

  private refuseBlindRewrite({ relative }: ResolvedPath, before: string, content: string): void {
    const linesRead = this.known.get(relative)?.linesRead;
    if (linesRead === undefined)
      throw new Refusal('invalid', `${relative} already exists. Read it with read_file before you replace it.`);
    refusePlaceholder(before, content);
    if (linesRead < Infinity && content.length < 0.9 * before.length) {
      throw new Refusal('invalid', `You read only a part of ${relative}, and the rest would be lost. Use edit_file.`);
    }
  }

  private placeForFile(path: string): ResolvedPath {
    const place = this.locate(path);
    if (/[\\/]$/.test(path))
      throw new Refusal('invalid', `${path} names a folder. Name a file; its folders are made for it.`);
    return place;
  }

  private open(place: ResolvedPath): OpenFile {
    const file = loadFile(place);
    if (file) return { place, ...file };
    this.known.delete(place.relative);
    throw new Refusal(
      'invalid',
      `${place.relative} does not exist. Find files with list_files; make one with write_file.`,
    );
  }

  private openUnlinked(path: string): OpenFile {
    const file = this.open(this.locate(path));
    if (!isLink(resolve(this.options.checkout.root, path))) return file;
    throw new Refusal(
      'invalid',
      `${path} is a link to ${file.place.relative}. Links cannot be deleted or moved; leave it.`,
    );
  }

  private openText(place: ResolvedPath): OpenFile {
    const file = this.open(place);
    if (!isBinary(file.bytes)) return file;
    throw new Refusal('invalid', `${file.place.relative} is binary or UTF-16, and cannot be read or edited. Leave it.`);
  }
}

function shown(bytes: Buffer): string {
  return toText(mask(bytes).view);
}

function changedSince({ relative }: ResolvedPath): Refusal {
  return new Refusal('stale', `${relative} has changed since you last read it. Read it again, and keep that change.`);
}

/** The folders that must be made for a file, the outermost first. A name that no folder can have is refused now. */
function missingFolders(root: string, path: string): FileChange[] {
  if (path.split('/').some((name) => Buffer.byteLength(name) > 255)) {
    throw new Refusal('invalid', `Cannot use ${path}: that is not a name that a file can have. Choose a short one.`);
  }
  const folder = posix.dirname(path);
  if (folder === '.' || existsSync(join(root, folder))) return [];
  return [...missingFolders(root, folder), changeOf(folder, undefined, { hash: FOLDER_HASH })];
}
