// Reads the file through which a team reviews and shares lessons.

import { isMap, type YAMLMap } from 'yaml';
import * as z from 'zod';
import { isRecord } from '../../base/json';
import { checkShape, fields, type Issue, listOf } from '../../base/shape';
import { invalidFile, readUserFile } from '../../base/user-file';
import { readYaml } from '../../base/yaml-source';
import { type Cues, hashOf, type LessonText, LIMITS } from '../lesson';
import { asWritten, titleKey } from '../words';
import { problemWith } from '../written';

const MAX_BYTES = 2 * 2 ** 20;
const MAX_CUE_CHARS = 300;

/** A lesson as a file has it. */
export interface Entry extends LessonText, Cues {
  /** Files from version 0.1, and lessons that were typed in, have none. */
  id?: string;
  unproven?: boolean;
  /** The description with its line breaks, if it has any. */
  layout?: string;
}

export interface LessonFile {
  text: string;
  /** Absent if the file is missing, or holds only comments. */
  top?: YAMLMap;
  entries: Entry[];
}

export const entryName = ({ id, title }: Entry): string => id ?? hashOf(titleKey(title));

/** The views and the store read one file many times for each time that it changes. */
let lastRead: LessonFile | undefined;

export function readLessonFile(path: string): LessonFile {
  const text = readUserFile(path, MAX_BYTES) ?? '';
  if (text === '') return { text, entries: [] };
  if (lastRead?.text !== text) lastRead = parseLessonFile(path, text);
  return lastRead;
}

export function parseLessonFile(path: string, text: string): LessonFile {
  const { data, problems, root } = readYaml(text, { check, isText: () => true });
  if (!data) throw invalidFile(path, problems);
  return { text, top: isMap(root) ? root : undefined, entries: data };
}

function check(value: unknown): { data?: Entry[]; issues: Issue[] } {
  const { data, issues } = checkShape(fileSchema, value ?? {});
  const names = new Set<string>();
  const entries = (data?.lessons ?? []).map((written, index): Entry => {
    const { id, title, description, domains, unproven, paths, ...cues } = written;
    const report = (message: string): void => void issues.push({ path: ['lessons', index], message });
    const draft = { title, description, applicableDomains: domains };
    const problem = problemWith(draft);
    if (problem) report(`This lesson ${problem}.`);
    // Two people may each add a lesson of one title, and git merges those without a word.
    const name = id ? `id\n${id}` : titleKey(title);
    if (names.has(name)) report(`An earlier lesson has the same ${id ? 'id' : 'title'}.`);
    names.add(name);
    return {
      ...asWritten(draft),
      ...cues,
      paths: paths.map((path) => path.replace(/^\.?\//, '')),
      id: id || undefined,
      unproven: unproven.toLowerCase() === 'true',
      layout: description.includes('\n') ? description : undefined,
    };
  });
  return { data: entries, issues };
}

/** Built when a workspace has the file, since few have. */
const fileSchema = z.lazy(() => {
  const text = z.string().trim();
  const cue = text.max(MAX_CUE_CHARS, `must have at most ${MAX_CUE_CHARS} characters`).nullable();
  const cues = listOf(cue)
    .transform((items) => items.flatMap((item) => item || []))
    .default([]);
  const lesson = fields({
    id: text.regex(/^[\w.-]{0,80}$/, 'may hold up to 80 letters, digits, dots and dashes').default(''),
    title: text.default(''),
    description: text.default(''),
    domains: cues,
    unproven: text.regex(/^(?:true|false)?$/i, 'must be true or false').default(''),
    signatures: cues,
    goals: cues,
    steps: cues,
    checks: cues,
    paths: cues,
  });
  const lessons = z
    .array(z.preprocess(inSmallLetters, lesson))
    .max(LIMITS.lessons, `must have at most ${LIMITS.lessons} items`);
  return z.preprocess(inSmallLetters, fields({ lessons: lessons.optional() }));
});

function inSmallLetters(value: unknown): unknown {
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key.toLowerCase(), item]))
    : value;
}
