// What a copy needs beside the watched files: those that are ignored, and the rest of a larger repository.
import { homedir } from 'node:os';
import { posix } from 'node:path';
import { below } from '../../files/links';
import { namesIn } from '../../files/names';
import { inheritedRules, repositoryOf } from '../../search/ignore-rules';
import type { WorkspaceWatch } from '../watch';
import { listForCopy, type Needed } from './replica';

/** The files are listed again after this many times as long as that took. */
const PATIENCE = 30;

export class Surroundings {
  /** The folder that is copied. */
  readonly top: string;
  /** The way from there to the workspace. */
  readonly prefix: string;
  private last?: { listing: Promise<Needed>; commandsRun: number; staleAt: number };

  constructor(
    root: string,
    private readonly watch: WorkspaceWatch,
  ) {
    this.top = topOf(root);
    this.prefix = below(this.top, root) ?? '.';
  }

  /** By paths from the top. A command in the workspace may have installed or built something. */
  list(): Promise<Needed> {
    const { commandsRun } = this.watch;
    if (this.last?.commandsRun === commandsRun && performance.now() < this.last.staleAt) return this.last.listing;
    const startedAt = performance.now();
    const listing = this.watch.refresh(Infinity).then(async (snapshot) => {
      const listed = await listForCopy(this.top, this.rootsIn(this.top, snapshot.ignored()));
      last.staleAt = performance.now() + PATIENCE * (performance.now() - startedAt);
      return listed;
    });
    const last = { listing, commandsRun, staleAt: Infinity };
    this.last = last;
    return listing;
  }

  /** The outermost unwatched paths below `top`, which is the original's or a copy's. */
  rootsIn(top: string, ignored: string[]): string[] {
    const way = this.prefix === '.' ? [] : this.prefix.split('/');
    const beside = way.flatMap((next, depth) => {
      const folder = posix.join(...way.slice(0, depth));
      const names = namesIn(`${top}/${folder}`).filter((name) => name !== next && name !== '.git');
      return names.map((name) => posix.join(folder, name));
    });
    return [...beside, ...ignored.map((path) => posix.join(this.prefix, path))];
  }
}

/** The top of the workspace's repository. One that ignores the workspace, or holds a whole home, is no part of the project. */
export function topOf(root: string): string {
  const top = repositoryOf(root) ?? root;
  return top === homedir() || inheritedRules(root, root, ['.gitignore']).some((rules) => rules.hides('')) ? root : top;
}
