import { existsSync, readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import { SurfaceError } from '../base/errors';
import { invalid } from '../base/invalid';
import { realPath } from '../base/paths';
import { hasRedaction } from '../base/redact';
import { readUserFile } from '../base/user-file';
import type { FailureLesson } from './lesson';
import { saveText } from './save-text';
import { tidy } from './words';

/** A new AGENTS.md would hide the file that agents read in its place, so that one gets the lesson. */
const NAMES = ['agents.md', 'claude.md'];
const COPILOT = '.github/copilot-instructions.md';

/** Adds a lesson to the list under "Lessons" in the workspace's AGENTS.md, once, and returns that file's path. */
export function addToAgentsFile(workspace: string, lesson: FailureLesson): string {
  const names = readdirSync(workspace);
  const [own] = NAMES.flatMap((wanted) => names.filter((name) => name.toLowerCase() === wanted));
  const path = join(workspace, own ?? (existsSync(join(workspace, COPILOT)) ? COPILOT : 'AGENTS.md'));
  const text = readUserFile(path);
  if (text !== undefined && !realPath(path).startsWith(realPath(workspace) + sep)) {
    throw new SurfaceError('path_not_allowed', `${path} is a link that leads out of the workspace.`, {
      hint: 'Add the lesson to that file yourself.',
    });
  }
  const { title, description } = tidy(lesson);
  if (hasRedaction(title + description)) {
    throw invalid('This lesson holds a redaction mark.', 'Edit it out first.');
  }
  const item = `- ${asText(`${title.replace(/[.:]$/, '')}: ${description}`)}`;
  if (!text?.includes(item)) saveText(path, withItem(text ?? '', item));
  return path;
}

/** Code spans stay as they are. Outside them, nothing may open a tag, a comment, a link or a block. */
function asText(line: string): string {
  const escaped = line.replace(/`[^`]*`|[<[]/g, (found) => (found.length > 1 ? found : `\\${found}`));
  return escaped.replace(/^(?:[#>*+-]|```|~~~)/, '\\$&');
}

function withItem(text: string, item: string): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const list = /^#+ Lessons[ \t]*(?:\s*\n[-*] .*(?:\r?\n[ \t]+\S.*)*)+/im.exec(text);
  if (list) return text.slice(0, list.index) + list[0] + newline + item + text.slice(list.index + list[0].length);
  const gap = text.trim() ? newline.repeat(text.endsWith('\n') ? 1 : 2) : '';
  return text + gap + ['## Lessons', '', item, ''].join(newline);
}
