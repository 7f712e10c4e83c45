// A command such as `git mv` changes git's index as well as the files, so putting it back takes both.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../files/disk';
import { askGit, fieldsOf, git, gitFolderOf, prefixOf } from './git';

/** One path's entry in the index, as its mode and object id, before and after a command. */
export interface StagedChange {
  path: string;
  before: string | null;
  after: string | null;
}

/** Notices what commands stage or unstage. */
export class StagedWatch {
  private readonly folder?: string;
  private seen?: { index: string; head: string; bytes: Buffer };

  /** `scratch` is a file that it may write. */
  constructor(
    private readonly root: string,
    private readonly scratch: string,
  ) {
    this.folder = gitFolderOf(root);
  }

  /** Takes the index as it is now for the user's. */
  accept(): void {
    const index = this.stampOf('index');
    const head = this.stampOf('logs/HEAD') + this.stampOf('reftable/tables.list');
    if (index === this.seen?.index) this.seen.head = head;
    else this.seen = index ? { index, head, bytes: readFileSync(join(this.folder ?? '', 'index')) } : undefined;
  }

  /** What has changed since. Once `HEAD` has moved, the index belongs to the new commit, which stays. */
  async changes(): Promise<StagedChange[] | 'moved'> {
    const { seen } = this;
    const head = seen?.head;
    this.accept();
    if (seen && head !== this.seen?.head) return 'moved';
    if (!seen || seen === this.seen) return [];
    writeFileSync(this.scratch, seen.bytes, { mode: 0o600 });
    const [before, after] = await Promise.all([entriesIn(this.root, this.scratch), entriesIn(this.root)]);
    if (!before || !after) return [];
    return [...new Set([...before.keys(), ...after.keys()])]
      .filter((path) => before.get(path) !== after.get(path))
      .map((path) => ({ path, before: before.get(path) ?? null, after: after.get(path) ?? null }));
  }

  private stampOf(name: string): string {
    const stats = this.folder === undefined ? undefined : statOf(join(this.folder, name));
    return stats ? `${stats.ctimeMs} ${stats.ino} ${stats.size}` : '';
  }
}

/** Takes back changes to the index, given in order, where nobody has staged anything else since. */
export async function restoreStaged(root: string, changes: readonly StagedChange[]): Promise<void> {
  const now = changes.length > 0 && (await entriesIn(root));
  if (!now) return;
  const wanted = new Map<string, StagedChange>();
  for (const change of changes.toReversed()) {
    const current = wanted.has(change.path) ? wanted.get(change.path)?.before : (now.get(change.path) ?? null);
    if (current === change.after) wanted.set(change.path, change);
  }
  const prefix = await prefixOf(root);
  const removal = (entry: string | null): string => `0 ${'0'.repeat(entry?.split(' ')[1]?.length ?? 40)}`;
  const lines = [...wanted.values()].map(
    ({ path, before, after }) => `${before ?? removal(after)}\t${prefix}${path}\0`,
  );
  await git(root, ['update-index', '-z', '--index-info'], { input: lines.join('') });
}

/** Nothing if git cannot say. */
async function entriesIn(root: string, index?: string): Promise<Map<string, string> | undefined> {
  const env = index === undefined ? undefined : { GIT_INDEX_FILE: index };
  const output = await askGit(root, ['ls-files', '--stage', '-z'], { env });
  if (output === undefined) return undefined;
  const rows = fieldsOf(output).flatMap((row) => [...row.matchAll(/^(\d+ \w+) 0\t(.*)$/gs)]);
  return new Map(rows.map(([, entry = '', path = '']) => [path, entry]));
}
