// Copies are kept between runs, each in a slot: a folder that one process has at a time.
import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { claimIfFree } from '../../../base/owner';
import { homePath } from '../../../base/paths';
import { jsonOrNothing, statOf } from '../../files/disk';
import { below } from '../../files/links';
import { namesIn } from '../../files/names';
import { hashOf } from '../blobs';
import { removeTree } from '../versions';
import { sizeOf } from './listing';

/** What all kept copies may take together, and how long one that is not used is kept. */
export const KEPT_COPIES = { bytes: 10e9, days: 14 };

export class Slot {
  /** Tools name things after the project's folder, so a copy has the name of its original. */
  readonly top: string;

  private constructor(
    readonly folder: string,
    private readonly original: string,
    private readonly letGo: () => void,
  ) {
    this.top = join(folder, 'tree', basename(original) || 'root');
  }

  /** The first free slot for copies of `original` that have this `use`. */
  static take(original: string, use: string): Slot {
    const copies = copiesFolders().find((folder) => suits(folder, original) && makeOwn(folder)) ?? homePath('copies');
    for (let number = 1; ; number++) {
      const folder = join(copies, `${hashOf(`${original}\0${use}`).slice(0, 10)}-${number}`);
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const letGo = claimIfFree(folder);
      if (letGo) return new Slot(realpathSync.native(folder), original, letGo);
    }
  }

  /** What the last run saved under this name. */
  load<T>(name: string): T | undefined {
    return jsonOrNothing<T>(join(this.folder, `${name}.json`));
  }

  save(name: string, value: unknown): void {
    writeFileSync(join(this.folder, `${name}.json`), JSON.stringify(value));
  }

  /** Leaves it for a later run. `bytes` is what it holds. */
  release(bytes: number): void {
    try {
      this.save('about', { original: this.original, bytes } satisfies About);
    } finally {
      this.letGo();
    }
  }
}

interface About {
  original: string;
  bytes: number;
}

/** A copy as `darn doctor` shows it. */
export interface KeptCopy extends Partial<About> {
  folder: string;
  bytes: number;
  usedAt: number;
}

/** The last used come first. */
export async function listKeptCopies(): Promise<KeptCopy[]> {
  const copies: KeptCopy[] = [];
  for (const parent of copiesFolders().filter(isOwn)) {
    for (const folder of namesIn(parent).map((name) => join(parent, name))) {
      const about = jsonOrNothing<About>(join(folder, 'about.json')) ?? { bytes: await sizeOf(folder) };
      copies.push({ ...about, folder, usedAt: statOf(folder)?.mtimeMs ?? 0 });
    }
  }
  return copies.sort((a, b) => b.usedAt - a.usedAt);
}

/** Removes the copies that no run is using, but for those that fit in `room` and may be wanted again. Gives the bytes freed. */
export async function freeKeptCopies(room = 0): Promise<number> {
  let freed = 0;
  for (const { folder, original, bytes, usedAt } of await listKeptCopies()) {
    const isWanted = existsSync(original ?? folder) && Date.now() - usedAt < KEPT_COPIES.days * 86_400_000;
    if (isWanted && bytes < room) {
      room -= bytes;
    } else if (claimIfFree(folder)) {
      // The claim goes last, so that nobody moves into a slot that is half removed.
      for (const name of namesIn(folder)) if (!name.startsWith('owner')) await removeTree(join(folder, name));
      await removeTree(folder);
      freed += bytes;
    }
  }
  return freed;
}

/** Where copies may be, in order of choice. `/tmp` is often in memory. */
export function copiesFolders(): string[] {
  const temporary = tmpdir() === '/tmp' ? ['/var/tmp', '/tmp'] : [tmpdir()];
  return [
    homePath('copies'),
    ...temporary.map((folder) => join(folder, `darn-copies-${hashOf(homePath()).slice(0, 12)}`)),
  ];
}

/** Servers and test runners pass over a path with a hidden folder in it, such as `~/.darn`. */
function suits(folder: string, original: string): boolean {
  return !/[\\/]\./.test(folder) && below(original, folder) === undefined;
}

/** Copies hold the user's secret files, and others can make names in a temporary folder. */
function makeOwn(folder: string): boolean {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return isOwn(folder);
  } catch {
    return false;
  }
}

function isOwn(folder: string): boolean {
  const owner = statOf(folder)?.uid;
  return owner !== undefined && owner === (process.getuid?.() ?? owner);
}
