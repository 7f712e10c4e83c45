import { readFileSync, realpathSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { runInNewContext } from 'node:vm';
import picomatch from 'picomatch';
import { redact } from '../../base/redact';
import { errnoOf, literalPattern, plural } from '../../base/text';
import { isBinary } from '../files/disk';
import { MAX_UNIT_BYTES } from './expand';
import { isSecretPath } from '../../base/secret-files';
import { below } from '../files/links';
import { Refusal, refusingBadPath } from '../files/refusal';
import { resolveToRead } from '../files/siblings';
import { pacer } from '../../base/time';
import { walk } from './walk';

interface Scope {
  path?: string;
  glob?: string;
  /** What the root is a copy of. A monorepo's other packages lie beside it. */
  workspace?: string;
}

const MAX_LISTED = 300;
const MAX_MATCHES = 100;
const MAX_CONTEXT = 20;
const MAX_LINE_CHARS = 240;
const BATCH_CHARS = 1_000_000;

/** Every file that is neither ignored nor secret, sorted. */
export async function projectFiles(root: string): Promise<string[]> {
  return filesIn(root, {});
}

/** The answer of `list_files`. A list that is too long shows only the top level, with a count for each folder. */
export async function listFiles(root: string, scope: Scope, signal?: AbortSignal): Promise<string> {
  const files = await filesIn(root, scope, signal);
  if (files.length <= MAX_LISTED) return files.join('\n') || 'No files found. Try a wider path or glob.';
  const first = files[0] ?? '';
  const last = files.at(-1) ?? '';
  let shared = 0;
  while (first[shared] === last[shared]) shared++;
  const counts = new Map<string, number>();
  for (const file of files) {
    const entry = file.slice(0, file.indexOf('/', shared) + 1 || undefined);
    counts.set(entry, (counts.get(entry) ?? 0) + 1);
  }
  const folders = [...counts].filter(([entry]) => entry.endsWith('/'));
  const rows = [
    ...folders.map(([folder, count]) => `${folder} (${plural(count, 'file')})`),
    ...[...counts.keys()].filter((entry) => !entry.endsWith('/')),
  ];
  return [...rows.slice(0, MAX_LISTED), `[… ${plural(files.length, 'file')} in all. Narrow the path or glob. …]`].join(
    '\n',
  );
}

/**
 * The answer of `search`: `path:line: text` for each line that holds `pattern`, as a regular expression or as text,
 * and `path-line- text` for the `context` lines around it.
 */
export async function searchFiles(
  root: string,
  query: Scope & { pattern: string; context?: number },
  signal?: AbortSignal,
): Promise<string> {
  const expression = expressionOf(query.pattern);
  const files = await filesIn(root, query, signal);
  const pause = pacer(signal);
  const context = Math.min(Math.max(query.context ?? 0, 0), MAX_CONTEXT);
  const most = context > 0 ? MAX_MATCHES * 3 : MAX_MATCHES;
  const found: string[] = [];
  const batch: [path: string, text: string][] = [];
  let size = 0;
  for (const [index, path] of files.entries()) {
    const text = searchableText(join(path.startsWith('../') ? (query.workspace ?? root) : root, path));
    batch.push([path, text]);
    size += text.length;
    if (size >= BATCH_CHARS || index === files.length - 1) {
      withTimeLimit(() => {
        for (const file of batch.splice(0))
          if (found.length <= most) found.push(...matchesIn(...file, expression, context, most));
      });
      size = 0;
    }
    if (found.length > most) {
      return [...found.slice(0, most), '[… there are more. Narrow the pattern, path or glob. …]'].join('\n');
    }
    await pause();
  }
  return found.join('\n') || `No matches in ${plural(files.length, 'file')}.`;
}

async function filesIn(root: string, { path, glob, workspace = root }: Scope, signal?: AbortSignal): Promise<string[]> {
  const { absolute, relative, top } = resolveToRead({ root, workspace }, path || '.');
  if (refusingBadPath(relative, () => statSync(absolute)).isFile()) return [relative];
  const start = top ?? realpathSync.native(root);
  const all = await walk(start, { from: below(start, absolute), signal });
  const open = all.filter((file) => !isSecretPath(file));
  const own = top && below(top, realpathSync.native(workspace));
  const files = own ? open.map((file) => posix.relative(`/${own}`, `/${file}`)) : open;
  if (!glob) return files;
  if (glob.length > 500) throw new Refusal('invalid', 'That glob is too long. Use one such as src/**/*.ts.');

  // Models mean `*.ts` at any depth, and write a longer glob from the workspace or from `path`.
  const matches = picomatch(glob, { dot: true });
  const skipped = relative === '.' ? 0 : relative.length + 1;
  const isWanted = glob.includes('/')
    ? (file: string): boolean => matches(file) || (skipped > 0 && matches(file.slice(skipped)))
    : (file: string): boolean => matches(posix.basename(file));
  return withTimeLimit(() => files.filter(isWanted));
}

/** Models often search for `sum(a, b)` without escaping it, so the pattern also matches as plain text. */
function expressionOf(pattern: string): RegExp {
  if (!pattern || pattern.length > 1000) throw new Refusal('invalid', 'Give a pattern of 1 to 1,000 characters.');
  const source = pattern.replace(/^\(\?i\)/, '');
  const flags = source === pattern ? 'm' : 'im';
  const literal = literalPattern(source);
  try {
    return new RegExp(literal === source ? source : `${new RegExp(source).source}|${literal}`, flags);
  } catch {
    return new RegExp(literal, flags);
  }
}

function searchableText(absolute: string): string {
  try {
    if (statSync(absolute).size > MAX_UNIT_BYTES) return '';
    const bytes = readFileSync(absolute);
    return isBinary(bytes) ? '' : new TextDecoder().decode(bytes);
  } catch {
    return '';
  }
}

function matchesIn(path: string, text: string, expression: RegExp, context: number, most: number): string[] {
  if (!expression.test(text)) return [];
  // The redacted text decides, or a secret could be spelled out one guess at a time.
  const lines = redact(text)
    .replace(/\r?\n$/, '')
    .split(/\r?\n/);
  const rows = new Map<number, string>();
  for (const [index, line] of lines.entries()) {
    const at = line.search(expression);
    if (at < 0) continue;
    for (let near = Math.max(0, index - context); near <= Math.min(index + context, lines.length - 1); near++)
      if (!rows.has(near)) rows.set(near, `${path}-${near + 1}- ${partOf(lines[near] ?? '', 0)}`);
    rows.set(index, `${path}:${index + 1}: ${partOf(line, at)}`);
    if (rows.size > most) break;
  }
  return [...rows.values()];
}

function partOf(line: string, at: number): string {
  const from = line.length > MAX_LINE_CHARS ? Math.max(0, at - MAX_LINE_CHARS / 3) : 0;
  return line.slice(from, from + MAX_LINE_CHARS).toWellFormed();
}

/** Only a script's time limit can interrupt a regular expression that backtracks without end. */
function withTimeLimit<T>(work: () => T): T {
  try {
    return runInNewContext('work()', { work }, { timeout: 2000 }) as T;
  } catch (error) {
    if (errnoOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT' && !(error instanceof RangeError)) throw error;
    throw new Refusal('invalid', 'That pattern takes too long to match. Use a simpler one, without nested repeats.');
  }
}
