import type { Pipeline } from '../../pipeline/pipeline';
import { join, parse } from 'node:path';
import { SurfaceError } from '../../base/errors';
import { invalid } from '../../base/invalid';
import { isRecord, jsonOf } from '../../base/json';
import { redact } from '../../base/redact';
import { oneLine, plural } from '../../base/text';
import { readUserFile } from '../../base/user-file';
import { inputValues, renderText } from '../../pipeline/template';
import { ticketsPathOf } from '../../pipeline/pipeline';
import { entriesOf, statOf } from '../../workspace/files/disk';
import type { RunSpec } from '../record/events';
import { Refusal } from '../../workspace/files/refusal';
import { resolveInside } from '../../workspace/files/guard';

/** One item of a backlog. Its fields are the values `item.id`, `item.title` and `item.body`. */
export interface Ticket {
  id: string;
  title: string;
  body: string;
  /** What its unit is called. */
  name: string;
}

type Written = Pick<Ticket, 'title' | 'body'> & { id?: string };

const MAX_LIST_BYTES = 8 * 2 ** 20;
const MAX_TICKETS = 1000;
const ID_CHARS = 40;

const ITEM = /^(\s*)(?:[-*+•]|\d{1,9}[.)])(?:\s+|$|(?=\[))(?:\[([\sxX]?)\](?!\()\s*)?(.*)$/;
const RULE = /^[-*_ ]{3,}$/;
const FENCE = /^\s*(?:```|~~~)/;
/** As in `#12 Title`, `ABC-7: Title` or `[ABC-7] Title`. `UTF-8 support` has none. */
const LEADING_ID = /^(?:#(\d+):?|\[([A-Z][A-Z\d]*-\d+)\]:?|([A-Z][A-Z\d]*-\d+):)\s+(\S.*)$/;

/** The tickets of a Markdown list, of JSON, or of a folder with a file for each. */
export function readTickets(path: string): Ticket[] {
  if (!statOf(`${path}/`)?.isDirectory()) {
    const text = readUserFile(path, MAX_LIST_BYTES);
    if (text !== undefined) return ticketsIn(text, path);
    throw new SurfaceError('not_found', `There is no list of tickets at ${path}.`, { hint: HINT });
  }
  const files = entriesOf(path).filter(
    (entry) => entry.isFile() && /^(?!\.|readme\.).*\.(?:md|markdown|txt)$/i.test(entry.name),
  );
  const names = files.map(({ name }) => name).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  return checked(
    names.map((name) => inFile(join(path, name))),
    path,
  );
}

/** `source` says where the text is from. */
export function ticketsIn(written: string, source: string): Ticket[] {
  const text = written.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const isJson = /^\s*(?:\{|\[\s*[{"\]])/.test(text) || /\.jsonl?$/i.test(source);
  return checked(isJson ? inJson(text, source) : inMarkdown(text), source);
}

/** What is indented under an item is its body. One that is ticked is done. */
function inMarkdown(text: string): Written[] {
  const items: { indent: number; isDone: boolean; title: string; lines: string[] }[] = [];
  let open: (typeof items)[number] | undefined;
  let isFenced = false;
  for (const line of withoutFrontMatter(text)
    .replace(/<!--[^]*?(?:-->|$)/g, '')
    .split('\n')) {
    const indent = line.replaceAll('\t', '    ').search(/\S/);
    const item = isFenced || RULE.test(line) ? null : ITEM.exec(line);
    const isWrapped = !item && open?.lines.length === 0 && !/^#{1,6} /.test(line) && !RULE.test(line);
    if (FENCE.test(line)) isFenced = !isFenced;
    if (item && (!open || indent < open.indent + 2)) {
      open = { indent, isDone: item[2]?.toLowerCase() === 'x', title: item[3]?.trim() ?? '', lines: [] };
      items.push(open);
    } else if (indent < 0 || isFenced || FENCE.test(line) || isWrapped || (open && indent > open.indent)) {
      open?.lines.push(line);
    } else {
      open = undefined;
    }
  }
  return items
    .filter(({ isDone, title }) => !isDone && title)
    .map(({ title, lines }) => {
      const [, number, bracketed, key, rest = title] = LEADING_ID.exec(title) ?? [];
      return { id: number ?? bracketed ?? key, title: rest, body: dedented(lines) };
    });
}

function inJson(text: string, source: string): Written[] {
  const lines = (): unknown[] =>
    text
      .split('\n')
      .filter((line) => line.trim())
      .map(jsonOf);
  return [jsonOf(text) ?? lines()].flat().map((entry, index): Written => {
    if (entry === undefined) throw bad(source, 'is not valid JSON');
    const fields = isRecord(entry) ? entry : { title: entry };
    const first = (...keys: string[]): string | undefined =>
      keys
        .map((key) => fields[key])
        .flatMap((value) => (['string', 'number'].includes(typeof value) && String(value).trim()) || [])[0];
    const title = first('title', 'summary', 'name');
    if (!title)
      throw bad(source, `has no "title" in entry ${index + 1}`, 'Try gh issue list --json number,title,body.');
    // GitHub's "id" is for programs.
    return {
      id: first('number', 'iid', 'key', 'id'),
      title,
      body: first('body', 'description')?.replaceAll('\r\n', '\n') ?? '',
    };
  });
}

function inFile(path: string): Written {
  const whole = (readUserFile(path) ?? '').replace(/\r\n?/g, '\n');
  const [first = '', ...rest] = withoutFrontMatter(whole).trim().split('\n');
  const given = whole.startsWith('---\n') ? /^title: *["']?(.+?)["']?$/m.exec(whole)?.[1] : undefined;
  if (!first && !given) throw bad(path, 'is empty', 'Write the task in it, or remove it.');
  const body = (given ? [first, ...rest] : rest).join('\n').trim();
  return { id: parse(path).name, title: given ?? first.replace(/^#+ */, ''), body };
}

function checked(written: Written[], source: string): Ticket[] {
  if (written.length === 0) throw bad(source, 'holds no open ticket');
  if (written.length > MAX_TICKETS)
    throw bad(source, `holds ${plural(written.length, 'ticket')}; the limit is 1,000`, 'Split it.');
  const seen = new Set<string>();
  return written.map(({ id, title, body }) => {
    const key = id ?? title;
    if (seen.has(key.toLowerCase()))
      throw bad(source, `has the ticket "${oneLine(key, 60)}" twice`, 'Give each its own id or title.');
    seen.add(key.toLowerCase());
    // In lower case and without its name, a secret would no longer be recognised.
    const words =
      redact(title)
        .toLowerCase()
        .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
    const slug = `${[...words.join('-')].slice(0, ID_CHARS + 1).join('')}-`.replace(/^(.{1,40})-.*$/u, '$1');
    return { id: id ?? slug, title, body, name: id ? `${id}: ${title}` : title };
  });
}

function withoutFrontMatter(text: string): string {
  return text.replace(/^---\n\w+:[^]*?\n---(?:\n|$)/, '');
}

function dedented(lines: string[]): string {
  const indent = lines.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return lines
    .map((line) => line.slice(indent))
    .join('\n')
    .trim();
}

const HINT = 'Give a Markdown list, a folder with a .md or .txt file for each task, or JSON with a title for each.';

function bad(source: string, what: string, hint = HINT): SurfaceError {
  return invalid(`${source} ${what}.`, hint);
}

/** A backlog is read from the user's folder, where it need not be committed. */
export function ticketsOf(
  { steps }: Pipeline,
  inputs: RunSpec['inputs'],
  given: Ticket[] | undefined,
  workspace: string,
): RunSpec['items'] {
  const lists = steps.flatMap((step) => {
    const template = ticketsPathOf(step);
    if (template === undefined) return [];
    const tickets = given ?? readTickets(insideOf(workspace, renderText(template, inputValues(inputs))));
    return [[step.id, tickets.map((ticket) => JSON.stringify(ticket))] as const];
  });
  return lists.length > 0 ? Object.fromEntries(lists) : undefined;
}

function insideOf(workspace: string, path: string): string {
  try {
    return resolveInside(workspace, path).absolute;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new SurfaceError('path_not_allowed', error.message, { hint: 'Keep the list of tickets in the workspace.' });
  }
}
