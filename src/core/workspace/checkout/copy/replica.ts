import { readlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { isSecretPath } from '../../../base/secret-files';
import { onDisk } from '../../files/names';
import { isCache, isInstalled, listBelow, type Listing, type ListOptions, sizeOf } from './listing';
import { type Adapter, type Copied, Mirror, type RenewOptions } from './mirror';
import type { Slot } from './slots';

const MOST = { files: 500_000, bytes: 4 * 2 ** 30 };
export const TOO_LARGE = 'the ignored files that each copy would need are more than 4 GiB or 500,000 files';
const HISTORIES = new Set(['.git', '.hg', '.svn']);
const PACKAGES = new Set(['node_modules', 'site-packages']);
/** Packages that nothing has had cause to touch are looked over this often. The system may clear out old temporary files. */
const TRUSTED_MS = 24 * 3_600_000;

/** The unwatched files that a copy needs. Installed packages are most of them, and seldom change. */
export interface Needed {
  packages: Listing;
  others: Listing;
}

/** Packages behind a link are listed too, or a command in the copy would write through it. */
export async function listForCopy(top: string, roots: string[]): Promise<Needed> {
  const options: ListOptions = {
    skips: (absolute, stats) => HISTORIES.has(basename(absolute)) || isCache(absolute, stats),
    follows: (absolute) => isWorthCopying(absolute.slice(top.length + 1), absolute),
    most: MOST,
  };
  const skips: ListOptions['skips'] = (absolute, stats) =>
    PACKAGES.has(basename(absolute)) || options.skips(absolute, stats);
  const others = await listBelow(top, roots, { ...options, skips });
  const packages = others.skipped.filter((path) => PACKAGES.has(basename(path)));
  return { others, packages: await listBelow(top, packages, options) };
}

/** Whether a link leads to packages or to settings. A package in a store finds its neighbours by its real path, so it stays there. */
function isWorthCopying(path: string, link: string): boolean {
  if (isInstalled(link) || basename(path) === 'vendor' || isSecretPath(path)) return true;
  const isPackage = /^(?:@[^/]+\/)?[^/]+$/.test(path.split('node_modules/').slice(1).join('/'));
  return isPackage && !/[\\/](?:\.pnpm|store)[\\/]/.test(readlinkSync(onDisk(link)));
}

export function isTooLarge({ packages, others }: Needed): boolean {
  return packages.isCut || others.isCut || packages.bytes + others.bytes > MOST.bytes;
}

/** The listing that a copy's packages were last made to match, and when. */
interface Matched {
  stamp: number;
  at: number;
}

/** A slot's share of the unwatched files. */
export class Replica {
  private readonly mirrors: Partial<Record<keyof Needed, Mirror>> = {};
  private needed?: Needed;
  private matched?: Matched;

  constructor(
    private readonly original: string,
    private readonly slot: Slot,
    private readonly adapter: Adapter,
  ) {
    this.matched = slot.load<Matched | null>('matched') ?? undefined;
    // In case this run is killed.
    slot.save('matched', null);
  }

  /** Makes them what `needed` lists. `isSpoilt` says that something has run which may have changed any. False if all was so already. */
  async renew(needed: Needed, isSpoilt: boolean, options: RenewOptions): Promise<boolean> {
    const { packages, others } = needed;
    const { stamp, at = 0 } = this.matched ?? {};
    const keepsPackages = !isSpoilt && stamp === packages.stamp && Math.abs(Date.now() - at) < TRUSTED_MS;
    if (keepsPackages && others.stamp === this.needed?.others.stamp) return false;
    this.needed = needed;
    if (!keepsPackages) this.matched = undefined;
    await this.mirrorOf('others').renew(others, { ...options, leaves: (path) => packages.entries.has(path) });
    if (keepsPackages) return true;
    await this.mirrorOf('packages').renew(packages, { isWatched: options.isWatched });
    this.matched = { stamp: packages.stamp, at: Date.now() };
    return true;
  }

  /** Notes what it holds, for the next run. Gives its size, with that of what commands have made among `ownRoots`. */
  async keep(isSpoilt: boolean, ownRoots: string[] = []): Promise<number> {
    for (const [name, mirror] of Object.entries(this.mirrors)) this.slot.save(name, mirror);
    if (!isSpoilt && this.matched) this.slot.save('matched', this.matched);
    const listings = this.needed ? [this.needed.packages, this.needed.others] : [];
    const made = ownRoots.filter((path) => !listings.some(({ entries }) => entries.has(path)));
    const listed = listings.reduce((sum, { bytes }) => sum + bytes, 0);
    return listed + (await sizeOf(this.slot.top, [...made, ...(this.mirrors.others?.buildFolders ?? [])]));
  }

  private mirrorOf(name: keyof Needed): Mirror {
    const { original, slot, adapter } = this;
    return (this.mirrors[name] ??= new Mirror(original, slot.top, slot.load<Copied>(name), adapter));
  }
}
