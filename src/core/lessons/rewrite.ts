import * as fs from 'node:fs';
import { dirname } from 'node:path';
import type * as Lockfile from 'proper-lockfile';
import { errnoOf } from '../base/text';

/** A lock of this age is a dead or stalled writer's, and is taken over. It is the least that the library allows. */
const STALE_MS = 2000;
const GIVE_UP_MS = 5000;

/** Replaces a file with what `produce` returns (undefined leaves it alone), one process at a time. */
export function rewriteFile(path: string, mode: number, produce: () => string | undefined): void {
  const lock = `${path}.lock`;
  const next = `${path}.new`;
  fs.mkdirSync(dirname(path), { recursive: true });
  for (;;) {
    const release = acquire(path);
    const taken = stampOf(lock);
    // A writer that stalled has lost its lock, and must start again from the newer file.
    const isHeld = (): boolean => stampOf(lock) === taken;
    try {
      const text = produce();
      if (text === undefined) return;
      if (!isHeld()) continue;
      fs.rmSync(next, { force: true });
      fs.writeFileSync(next, text, { mode, flag: 'wx', flush: true });
      if (isHeld()) return fs.renameSync(next, path);
    } finally {
      if (isHeld()) release();
    }
  }
}

/** Recording is synchronous, and the library does not wait synchronously. */
function acquire(path: string): () => void {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Loading it hooks the process's signals.
  const { lockSync } = require('proper-lockfile') as typeof Lockfile;
  const giveUpAt = performance.now() + GIVE_UP_MS;
  while (performance.now() < giveUpAt) {
    try {
      return lockSync(path, { realpath: false, stale: STALE_MS, onCompromised() {} });
    } catch (error) {
      if (errnoOf(error) !== 'ELOCKED') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1 + Math.random() * 10);
    }
  }
  throw new Error('other processes keep it busy');
}

const stampOf = (path: string): bigint | undefined =>
  fs.statSync(path, { bigint: true, throwIfNoEntry: false })?.ctimeNs;
