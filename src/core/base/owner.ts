import { existsSync, linkSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isSurfaceError, type SurfaceError } from './errors';
import { isAlive, processMark } from './platform';
import { SetUpError } from './set-up-error';
import { errnoOf } from './text';

// Each owner of a run or a copy leaves a numbered file naming its process. Taking over means making the next number, which only
// one process can do, and a dead owner needs no time to go stale: a killed run can be resumed at once.
const OWNER = /^owner-(\d+)$/;

/** Makes this process the only one that may write to a folder. Returns the way to let go. */
export function claim(folder: string): () => void {
  const turn = lastTurn(folder);
  if (isHeld(folder, turn)) throw inUse();
  const draft = join(folder, `claim-${process.pid}`);
  const file = ownerFile(folder, turn + 1);
  writeFileSync(draft, processMark());
  try {
    linkSync(draft, file);
  } catch (error) {
    throw errnoOf(error) === 'EEXIST' ? inUse() : error;
  } finally {
    rmSync(draft);
  }
  // The number may have been free only because a later owner had cleared it away.
  if (lastTurn(folder) !== turn + 1) throw inUse();
  rmSync(ownerFile(folder, turn - 1), { force: true });
  return () => truncateSync(file);
}

/** As `claim`, but nothing if the folder is another's, or has been removed. */
export function claimIfFree(folder: string): (() => void) | undefined {
  try {
    return claim(folder);
  } catch (error) {
    if (isSurfaceError(error) || !existsSync(folder)) return undefined;
    throw error;
  }
}

export function isOwned(folder: string): boolean {
  try {
    return isHeld(folder, lastTurn(folder));
  } catch (error) {
    // Another process may be pruning the run.
    if (errnoOf(error) === 'ENOENT') return false;
    throw error;
  }
}

function ownerFile(folder: string, turn: number): string {
  return join(folder, `owner-${turn}`);
}

function lastTurn(folder: string): number {
  return Math.max(0, ...readdirSync(folder).map((name) => Number(OWNER.exec(name)?.[1] ?? 0)));
}

function isHeld(folder: string, turn: number): boolean {
  const file = ownerFile(folder, turn);
  return turn > 0 && isAlive(readFileSync(file, 'utf8'), file);
}

function inUse(): SurfaceError {
  return new SetUpError('session_unavailable', 'The run is in use by another process or window.', {
    about: 'runs',
    hint: 'Wait for it to end, or stop it there.',
    retryable: true,
  });
}
