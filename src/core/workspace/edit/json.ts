import { parseJsonc } from '../../base/jsonc';
import { messageOf } from '../../base/text';
import { Refusal } from '../files/refusal';
import { lineNumberAt } from './lines';

const JSON_FILE = /\.(?:jsonc?|ipynb)$/i;
const TAKES_COMMENTS = /\.jsonc$|(?:^|\/)(?:[tj]sconfig[^/]*|\.?devcontainer|\.eslintrc|\.vscode\/[^/]*)\.json$/i;

/**
 * Refuses a change that leaves a JSON file or a notebook unreadable. One that was broken already may change freely,
 * and a new .json file may be a fixture that is meant to be.
 */
export function refuseBrokenJson(path: string, before: Buffer | undefined, after: Buffer): void {
  if (!JSON_FILE.test(path) || (!before && !/\.ipynb$/i.test(path))) return;
  const old = before ? new TextDecoder().decode(before) : '{}';
  const now = new TextDecoder().decode(after);
  const faultIn = TAKES_COMMENTS.test(path) || strictFault(old) ? lenientFault : strictFault;
  const fault = faultIn(now);
  if (!fault || faultIn(old)) return;
  throw new Refusal(
    'invalid',
    `Nothing was written: ${path} would no longer be JSON. ${fault} Inside a JSON string, write " as \\" and a line break as \\n.`,
  );
}

function strictFault(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    // The parser's own words may quote the file, with its secrets.
    const line = /\(line (\d+)/.exec(messageOf(error))?.[1];
    return (
      lenientFault(text) ?? `${line ? `Line ${line}: ` : ''}It must hold a value, with no comment or trailing comma.`
    );
  }
}

function lenientFault(text: string): string | undefined {
  const [fault] = parseJsonc(text).errors;
  return fault && `Line ${lineNumberAt(text, fault.start)}: ${fault.message}`;
}
