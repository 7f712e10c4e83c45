// Reads the file through which a team reviews and shares lessons.
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type YAMLMap, type YAMLSeq } from 'yaml';
import { SurfaceError } from '../../base/errors';
import { didYouMean } from '../../base/text';
import { readUserFile } from '../../base/user-file';
import { CUES, hashOf, LIMITS, type Cues, type LessonText } from '../lesson';
import { problemWith } from '../memory';
import { asWritten, titleKey } from '../words';

const MAX_BYTES = 2 * 2 ** 20;
const MAX_CUE_CHARS = 300;
const KEYS = ['id', 'title', 'description', 'domains', 'unproven', ...CUES];

/** A lesson as a file has it. */
export interface Entry extends LessonText, Cues {
  /** Files from version 0.1, and lessons that were typed in, have none. */
  id?: string;
  unproven?: boolean;
  /** The description with its line breaks, if it has any. */
  layout?: string;
}

export const entryName = ({ id, title }: Entry): string => id ?? hashOf(titleKey(title));

/** Makes a lone CR a line break for the parser. Every offset stays as it is. */
export const withLineFeeds = (text: string): string => text.replace(/\r(?!\n)/g, '\n');

/** Where YAML needs a plain space: in a line's margin, or after its dash or key. */
const NO_BREAK_SPACE = /^[ -]*(?:\w+:)?[\u00A0\u2007\u202F]/m;

export interface LessonFile {
  text: string;
  /** Absent if the file is missing, or holds only comments. */
  top?: YAMLMap;
  list?: YAMLSeq;
  /** In the order of `list`. */
  entries: Entry[];
}

type Refuse = (node: unknown, problem: string) => never;

/** The views and the store read one file many times for each time that it changes. */
let lastRead: LessonFile | undefined;

export function readLessonFile(path: string): LessonFile {
  const text = readUserFile(path, MAX_BYTES) ?? '';
  if (text === '') return { text, entries: [] };
  return lastRead?.text === text ? lastRead : (lastRead = parseLessonFile(path, text));
}

export function parseLessonFile(path: string, text: string): LessonFile {
  const lineCounter = new LineCounter();
  const source = withLineFeeds(text);
  const refuse: Refuse = (at, problem) => {
    let offset = Number(isNode(at) ? at.range?.[0] : at) || 0;
    const oddSpace = NO_BREAK_SPACE.exec(source);
    if (oddSpace) {
      offset = oddSpace.index;
      problem = 'this line has a no-break space where YAML needs a plain one';
    }
    const line = lineCounter.linePos(offset).line || 1;
    throw new SurfaceError('validation_error', `${path}, line ${line}: ${problem}.`, {
      hint: 'The file holds "lessons:", a list whose items have a title, a description and, optionally, domains and paths.',
    });
  };
  // The parser's own search for repeated keys takes quadratic time.
  const { errors, contents } = parseDocument(source, { lineCounter, uniqueKeys: false, prettyErrors: false });
  const mark = text.search(/^<{7} /m);
  if (mark >= 0) refuse(mark, 'git has left a merge conflict here');
  const [error] = errors;
  if (error) refuse(error.pos[0], `this is not valid YAML (${error.code.toLowerCase().replaceAll('_', ' ')})`);
  if (isBlank(contents)) return { text, entries: [] };

  const top = contents as YAMLMap;
  const list = fieldsOf(contents, ['lessons'], refuse).get('lessons');
  if (isBlank(list)) return { text, top, entries: [] };
  if (!isSeq(list)) return refuse(list, '"lessons" must be a list');
  if (list.items.length > LIMITS.lessons) refuse(list, `there are more than ${LIMITS.lessons} lessons`);

  const names = new Set<string>();
  const entries = list.items.map((node) => {
    const entry = entryOf(node, refuse);
    // Two people may each add a lesson of one title, and git merges those without a word.
    const name = entry.id ? `id\n${entry.id}` : titleKey(entry.title);
    if (names.has(name)) refuse(node, `an earlier lesson has the same ${entry.id ? 'id' : 'title'}`);
    names.add(name);
    return entry;
  });
  return { text, top, list, entries };
}

function entryOf(node: unknown, refuse: Refuse): Entry {
  const fields = fieldsOf(node, KEYS, refuse);
  const text = (key: string, value = fields.get(key)): string => {
    if (isBlank(value)) return '';
    // `source` is the text as typed, also where YAML sees a number.
    return isScalar(value) ? (value.source ?? '') : refuse(value, `"${key}" must be text`);
  };
  const texts = (key: string): string[] => {
    const value = fields.get(key);
    const items = (isSeq(value) ? value.items : [value]).map((item) => text(key, item).trim()).filter(Boolean);
    if (items.some(({ length }) => length > MAX_CUE_CHARS))
      refuse(value, `"${key}" has an item of more than ${MAX_CUE_CHARS} characters`);
    return items;
  };
  const draft = { title: text('title'), description: text('description'), applicableDomains: texts('domains') };
  const problem = problemWith(draft);
  if (problem) refuse(node, `this lesson ${problem}`);
  const id = text('id').trim();
  const unproven = text('unproven').toLowerCase();
  if (!/^[\w.-]{0,80}$/.test(id)) refuse(fields.get('id'), '"id" may hold up to 80 letters, digits, dots and dashes');
  if (!['', 'true', 'false'].includes(unproven)) refuse(fields.get('unproven'), '"unproven" must be true or false');
  const cues: Cues = Object.fromEntries(CUES.map((name) => [name, texts(name)]));
  cues.paths = cues.paths?.map((path) => path.replace(/^\.?\//, ''));
  const advice = draft.description.trim();
  const layout = advice.includes('\n') ? advice : undefined;
  return { ...asWritten(draft), ...cues, id: id || undefined, unproven: unproven === 'true', layout };
}

function fieldsOf(node: unknown, known: string[], refuse: Refuse): Map<string, unknown> {
  const expected = `The keys here are: ${known.join(', ')}`;
  if (!isMap(node)) return refuse(node, `this must be a set of "key: value" lines. ${expected}`);
  const fields = new Map<string, unknown>();
  for (const { key, value } of node.items) {
    const name = isScalar(key) ? (key.source ?? '').slice(0, 100).toLowerCase() : '';
    if (!isScalar(key) || !known.includes(name))
      refuse(key, `this key is unknown.${didYouMean(name, known)} ${expected}`);
    if (fields.has(name)) refuse(key, `"${name}" is given twice`);
    // From here on the key has its usual letter case.
    key.value = name;
    fields.set(name, value);
  }
  return fields;
}

const isBlank = (node: unknown): boolean => !node || (isScalar(node) && node.value === null);
