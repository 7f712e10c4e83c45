import { hash as digest } from 'node:crypto';
import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

/** Bytes that can be had by their hash. */
export interface ByteSource {
  /** Nothing if they are gone or damaged, so that wrong bytes are never restored. */
  find(hash: string): Buffer | undefined;
}

export class DamagedCopy extends Error {
  constructor(hash: string) {
    super(`The saved copy ${hash} is missing or damaged.`);
  }
}

/** File contents kept for undo, one file for each hash. They are not redacted, so only the user may read them. */
export class Blobs implements ByteSource {
  constructor(readonly folder: string) {}

  readonly put = (bytes: Buffer | string): string => {
    const hash = hashOf(bytes);
    const file = join(this.folder, hash);
    // One that a kill cut short is written again.
    if (existsSync(file) && this.find(hash)) return hash;
    if (!existsSync(this.folder)) mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(file, bytes, { mode: 0o600 });
    return hash;
  };

  /** As `find`, but it throws `DamagedCopy`. */
  get(hash: string): Buffer {
    const bytes = this.find(hash);
    if (!bytes) throw new DamagedCopy(hash);
    return bytes;
  }

  /** Waits until the disk has a blob. For one that is about to become the only copy. */
  flush(hash: string): void {
    const descriptor = openSync(join(this.folder, basename(hash)), 'r+');
    try {
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  }

  find(hash: string): Buffer | undefined {
    try {
      const bytes = readFileSync(join(this.folder, basename(hash)));
      return hashOf(bytes) === hash ? bytes : undefined;
    } catch {
      return undefined;
    }
  }
}

export function hashOf(bytes: Buffer | string): string {
  return digest('sha256', bytes);
}
