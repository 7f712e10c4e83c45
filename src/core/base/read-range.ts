import { closeSync, openSync, readSync } from 'node:fs';

/** Fewer bytes if the file ends before `to`. */
export function readRange(path: string, from: number, to: number): Buffer {
  const file = openSync(path, 'r');
  const bytes = Buffer.alloc(to - from);
  try {
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, from));
  } finally {
    closeSync(file);
  }
}
