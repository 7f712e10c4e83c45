import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

/** A path inside the folder that holds the configuration, the journals and the gate's state. */
export function homePath(...parts: string[]): string {
  return resolve(process.env.DARN_HOME || join(homedir(), '.darn'), ...parts);
}

/** A path inside the installed package, whether it runs from source, from npm or from the .vsix. */
export function packagePath(...parts: string[]): string {
  return join(dirname(createRequire(__filename).resolve('darn/package.json')), ...parts);
}

/** One name for a file or folder, however it was reached. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}
