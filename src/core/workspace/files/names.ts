// A name on Linux is bytes, which need not be UTF-8. In a path, each byte that is not becomes half of a surrogate pair.
import { isUtf8 } from 'node:buffer';
import { readdirSync } from 'node:fs';

const ESCAPE = 0xdc00;

/** A path as the system takes it. */
export function onDisk(path: string): string | Buffer {
  if (path.isWellFormed() || process.platform === 'win32') return path;
  const bytesOf = (character: string): Buffer =>
    character.isWellFormed() ? Buffer.from(character) : Buffer.of(character.charCodeAt(0) - ESCAPE);
  return Buffer.concat([...path].map(bytesOf));
}

/** The names in a folder, each of which `onDisk` turns back into its bytes. None if it cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    const names = readdirSync(onDisk(folder));
    return names.some((name) => name.includes('\ufffd')) ? readdirSync(onDisk(folder), 'buffer').map(nameOf) : names;
  } catch {
    return [];
  }
}

function nameOf(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return String.fromCharCode(...[...bytes].map((byte) => (byte < 0x80 ? byte : ESCAPE + byte)));
}
