// Changes a lessons file in place. Every byte outside a changed value stays, and so do its authors' layout and comments.
import {
  Document,
  isNode,
  isScalar,
  isSeq,
  stringify,
  visit,
  type Node,
  type Pair,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { withLineFeeds } from '../../base/yaml-source';
import type { LessonText } from '../lesson';
import type { LessonFile } from './parse';

/** Values by their keys in the file. */
export type Fields = Record<string, string | string[] | boolean>;

export const fieldsOf = (text: LessonText, fields: (keyof LessonText)[]): Fields =>
  Object.fromEntries(fields.map((field) => [field === 'applicableDomains' ? 'domains' : field, text[field]]));

/** One change to a file. An entry is named by its place in the list. */
export type FileEdits = { changed: [index: number, fields: Fields] } | { removed: number } | { added: Fields[] };

/** A file's text, with the places of its parts. */
interface Parsed {
  text: string;
  top?: YAMLMap;
  list?: YAMLSeq;
}

type Splice = [start: number, end: number, text: string];

export function editLessonFile(file: LessonFile, edits: FileEdits): string {
  const { text, top } = file;
  const list = top?.items[0]?.value;
  const splices = splicesFor({ text: withLineFeeds(text), top, list: isSeq(list) ? list : undefined }, edits);
  const newline = /\r\n?/.exec(text)?.[0] ?? '\n';
  let result = '';
  let at = 0;
  for (const [start, end, insert] of splices.sort((a, b) => a[0] - b[0])) {
    result += text.slice(at, Math.max(at, start)) + insert.replaceAll('\n', newline);
    at = Math.max(at, end);
  }
  return result + text.slice(at);
}

function splicesFor(file: Parsed, edits: FileEdits): Splice[] {
  const items = (file.list?.items ?? []) as YAMLMap[];
  if ('added' in edits) return edits.added.length > 0 ? additions(file, edits.added) : [];
  if ('removed' in edits) return [removal(file, items, edits.removed)];
  const [index, fields] = edits.changed;
  return setFields(file.text, items[index] as YAMLMap, fields);
}

function setFields(text: string, item: YAMLMap, fields: Fields): Splice[] {
  const pairs = item.items as Pair<Node, Node | null>[];
  const first = startOf(pairs[0]?.key);
  const margin = ' '.repeat(first - lineStart(text, first));
  return Object.entries(fields).map(([name, value]): Splice => {
    const pair = pairs.find(({ key }) => isScalar(key) && key.source?.toLowerCase() === name);
    const written = item.flow ? JSON.stringify(value) : inline(value, pair?.value);
    if (!pair) return [first, first, item.flow ? `"${name}": ${written}, ` : `${name}: ${written}\n${margin}`];
    const start = startOf(pair.value);
    const end = endOf(text, pair.value);
    const isBlock = isSeq(pair.value) ? !pair.value.flow : start >= end;
    if (isBlock)
      return [endOf(text, pair.key), Math.max(end, text.indexOf(':', endOf(text, pair.key)) + 1), `: ${written}`];
    // Text that was set out over several lines stays so.
    const [head = '', indent] = /^[>|].*(?=\r?\n\s*?( +)\S)/.exec(text.slice(start, end)) ?? [];
    if (!indent || typeof value !== 'string') return [start, end, written];
    const lines = head.startsWith('|') ? value.split(/\r\n?|\n/) : (value.match(/\S.{0,90}(?=\s|$)|\S+/g) ?? []);
    return [start, end, [head, ...lines.map((line) => line && indent + line)].join('\n')];
  });
}

/** A value on one line, quoted as the one that it replaces was. */
function inline(value: Fields[string], old?: Node | null): string {
  const type = isScalar(old) && (old.type === 'QUOTE_DOUBLE' || old.type === 'QUOTE_SINGLE') ? old.type : 'PLAIN';
  const options = { lineWidth: 0, collectionStyle: 'flow', flowCollectionPadding: false, blockQuote: false } as const;
  return stringify(typeof value === 'string' ? value.replace(/\s+/g, ' ') : value, {
    ...options,
    defaultStringType: type,
  }).trimEnd();
}

function removal({ text, list }: Parsed, items: YAMLMap[], index: number): Splice {
  const start = startOf(items[index]);
  const end = endOf(text, items[index]);
  if (!list?.flow) return [lineStart(text, dashOf(text, start)), lineEnd(text, end), ''];
  if (index < items.length - 1) return [start, startOf(items[index + 1]), ''];
  const comma = /^\s*,/.exec(text.slice(end))?.[0].length ?? 0;
  return [index > 0 ? endOf(text, items[index - 1]) : start, end + comma, ''];
}

function additions({ text, top, list }: Parsed, added: Fields[]): Splice[] {
  const last = list?.items.at(-1) as Node | undefined;
  const json = added.map((fields) => JSON.stringify(fields)).join(', ');
  if (list?.flow && last) return [[endOf(text, last), endOf(text, last), `, ${json}`]];
  if (top?.flow) return [[startOf(top), endOf(text, top), `{"lessons": [${json}]}`]];

  const dash = last ? dashOf(text, startOf(last)) : 0;
  const margin = last ? text.slice(lineStart(text, dash), dash) : '  ';
  const isSpaced =
    (list?.items.length ?? 0) > 1 && /\n\r?\n(?: *#.*\r?\n)* *$/.test(text.slice(Math.max(0, dash - 500), dash));
  const blocks = added.map((fields) => (isSpaced ? '\n' : '') + block(fields).replace(/^(?=.)/gm, margin)).join('');
  const key = top?.items[0]?.key as Node | undefined;
  const at = key ? lineEnd(text, endOf(text, last ?? list ?? key)) : text.length;
  const opening = (at === 0 || text[at - 1] === '\n' ? '' : '\n') + (key ? '' : 'lessons:\n');
  // An empty value, such as `[]` or `~`, gives way to the list.
  const empty = last ? undefined : (top?.items[0]?.value as Node | undefined);
  const cleared: Splice[] =
    key && endOf(text, empty) > startOf(empty) ? [[endOf(text, key), endOf(text, empty), ':']] : [];
  return [...cleared, [at, at, opening + blocks]];
}

function block(fields: Fields): string {
  const document = new Document([fields]);
  visit(document, { Pair: (_, { value }) => void (isSeq(value) && (value.flow = true)) });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

const startOf = (node: unknown): number => (isNode(node) && node.range?.[0]) || 0;

/** The end of a node's own text. The parser's range of a block takes in the line break and comments after it. */
function endOf(text: string, node: unknown): number {
  if (!isNode(node)) return 0;
  if ('items' in node && !node.flow) {
    const last = node.items.at(-1);
    return isNode(last)
      ? endOf(text, last)
      : Math.max(endOf(text, (last as Pair).key), endOf(text, (last as Pair).value));
  }
  return startOf(node) + text.slice(startOf(node), node.range?.[1]).trimEnd().length;
}

const lineStart = (text: string, at: number): number => (at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1);
const lineEnd = (text: string, at: number): number => text.indexOf('\n', at) + 1 || text.length;

/** The dash that opens an item, which may stand on an earlier line. */
function dashOf(text: string, itemStart: number): number {
  for (let start = lineStart(text, itemStart); ; start = lineStart(text, start - 1)) {
    const margin = /^ *(?=-)/.exec(text.slice(start, itemStart))?.[0];
    if (margin !== undefined || start === 0) return start + (margin?.length ?? 0);
  }
}
