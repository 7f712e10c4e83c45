import { join } from 'node:path';
import { registerSecretFile } from '../../base/redact';
import { isSecretPath } from '../../base/secret-files';
import { textOrNothing } from './disk';

/** Secret files that hold settings. A key file is known by its own lines, wherever they are printed. */
const HOLDS_SETTINGS = /(?:env|vars|rc$|pass|secret|credential)[^/]*$/i;
/** Each value that is learnt is looked for in all text, so a folder of fixtures must not bring thousands. */
const MOST = { files: 100, chars: 20_000 };

/** Has redaction learn the values in the secret files among `paths`, since a command can read and print them. */
export function learnSecretFiles(root: string, paths: string[]): void {
  const secret = paths.filter((path) => HOLDS_SETTINGS.test(path) && isSecretPath(path));
  const outermostFirst = secret.sort((a, b) => a.split('/').length - b.split('/').length);
  for (const path of outermostFirst.slice(0, MOST.files)) {
    registerSecretFile(textOrNothing(join(root, path)).slice(0, MOST.chars));
  }
}
