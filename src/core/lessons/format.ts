// The store's file as text. Fields that this version does not know are carried along untouched.
import * as z from 'zod';
import { isRecord, objectIn } from '../base/json';
import { newId, type FailedRunRecord, type FailureLesson, type Memory } from './lesson';

const VERSION = 1;

type Fields = Record<string, unknown>;

export interface Contents {
  memory: Memory;
  /** The top level as it was read. */
  fields: Fields;
  state: 'sound' | 'damaged' | 'newer';
}

export function parseContents(text: string | undefined): Contents {
  const fields = text === undefined ? { version: VERSION } : objectIn(text);
  if (!fields) return salvage(text ?? '');

  const failedRuns = listOf(fields.failedRuns).map(mendRun);
  const lessons = listOf(fields.lessons).map(mendLesson);
  const count = typeof fields.distilledCount === 'number' ? Math.max(0, fields.distilledCount) : 0;
  const ids = [...failedRuns.slice(0, count).map((run) => run?.id), ...listOf(fields.distilledIds)];
  const memory = {
    failedRuns: failedRuns.filter((run) => run !== undefined),
    lessons: lessons.filter((lesson) => lesson !== undefined),
    distilled: new Set(ids.filter((id) => typeof id === 'string')),
  };
  if (isNewer(fields.version)) return { memory, fields, state: 'newer' };
  const isWhole = (read: unknown[], stored: unknown): boolean =>
    Array.isArray(stored) && read.every((entry, index) => entry === stored[index]);
  const isSound = text === undefined || (isWhole(failedRuns, fields.failedRuns) && isWhole(lessons, fields.lessons));
  return { memory, fields, state: isSound ? 'sound' : 'damaged' };
}

/** `distilledCount` covers the leading failed runs that are distilled, and `distilledIds` names any others. */
export function formatContents({ memory, fields }: Contents): string {
  const { failedRuns, lessons, distilled } = memory;
  const firstPending = failedRuns.findIndex(({ id }) => !distilled.has(id));
  const distilledCount = firstPending < 0 ? failedRuns.length : firstPending;
  const others = failedRuns.slice(distilledCount).flatMap(({ id }) => (distilled.has(id) ? [id] : []));
  const distilledIds = others.length > 0 ? others : undefined;
  const top = { ...fields, version: VERSION, failedRuns, lessons, distilledCount, distilledIds };
  return JSON.stringify(top, null, 2);
}

const isNewer = (version: unknown): boolean =>
  (typeof version === 'number' || typeof version === 'string') && parseFloat(String(version)) > VERSION;

/** Picks every whole entry out of text that is not JSON. Only failed runs that a lesson cites count as distilled. */
function salvage(text: string): Contents {
  const objects = wholeObjects(text);
  const lessons = objects.flatMap((object) => (isLesson(object) && mendLesson(object)) || []);
  const failedRuns = objects.flatMap((object) => ('goal' in object && mendRun(object)) || []);
  const distilled = new Set(lessons.flatMap(({ sourceIds = [] }) => sourceIds));
  const version = /(?:^\s*\{\s*|\n {2})"version": ?"?(\d+)|"version": ?"?(\d+)"?\s*\}?\s*$/.exec(text);
  const state = isNewer(version?.[1] ?? version?.[2]) ? 'newer' : 'damaged';
  return { memory: { failedRuns, lessons, distilled }, fields: { version: VERSION }, state };
}

/** Version 0.2 kept other texts with a title, too. */
const isLesson = (object: Fields): boolean => 'title' in object && ('id' in object || 'createdAt' in object);

/** Entries are shallow. Skipping deeper objects keeps the work linear. */
const MAX_ENTRY_HEIGHT = 6;

function wholeObjects(text: string): Fields[] {
  const objects: Fields[] = [];
  const open: { start: number; height: number }[] = [];
  // A string ends with its line at the latest, so one stray quote spoils one entry and no more.
  for (const { 0: token, index } of text.matchAll(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[{}]/g)) {
    if (token === '{') open.push({ start: index, height: 1 });
    const closed = token === '}' ? open.pop() : undefined;
    if (!closed) continue;
    const parent = open.at(-1);
    if (parent) parent.height = Math.max(parent.height, closed.height + 1);
    const object = closed.height <= MAX_ENTRY_HEIGHT && objectIn(text.slice(closed.start, index + 1));
    if (object) objects.push(object);
  }
  return objects;
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The entry itself if it is sound, a copy with its bad fields reset if that makes it so, or else nothing. */
function mend<T>(schema: z.ZodType, entry: unknown, defaults: () => Fields): T | undefined {
  const { error } = schema.safeParse(entry);
  if (!error) return entry as T;
  if (!isRecord(entry)) return undefined;
  const copy = { ...entry };
  const fallback = defaults();
  for (const { path } of error.issues) copy[String(path[0])] = fallback[String(path[0])];
  return schema.safeParse(copy).success ? (copy as T) : undefined;
}

const mendRun = (entry: unknown): FailedRunRecord | undefined =>
  mend(schemas().run, entry, () => ({
    id: newId('fail'),
    failedAgents: [],
    taskPlan: [],
    fileChanges: [],
    tasksCompleted: 0,
    tasksTotal: 0,
    timestamp: 0,
  }));

const mendLesson = (entry: unknown): FailureLesson | undefined =>
  mend(schemas().lesson, entry, () => ({
    id: newId('lesson'),
    // A lesson whose workspace cannot be read must not become everybody's.
    workspace: '',
    applicableDomains: [],
    sourceCount: 0,
    createdAt: 0,
    lastUsedAt: 0,
    usageCount: 0,
  }));

let built: Schemas | undefined;
/** Built at first use, since an empty store needs none. */
const schemas = (): Schemas => (built ??= buildSchemas());

type Schemas = Record<'run' | 'lesson', z.ZodType>;

function buildSchemas(): Schemas {
  const text = z.string();
  const note = text.optional();
  const number = z.number();
  const texts = z.array(text).optional();
  const flag = z.boolean().optional();
  const tally = z.object({ units: number, cameBack: number });
  const evidence = z.object({ lines: text, diff: note }).optional();

  const shared = { id: text, workspace: note, project: texts, signatures: texts, evidence };
  const run = z.object({
    ...shared,
    goal: text,
    error: note,
    failedAgents: z.array(z.object({ agent: text, summary: text })),
    taskPlan: z.array(z.object({ id: text, description: text, agentType: text })),
    fileChanges: z.array(z.object({ path: text, status: text })),
    tasksCompleted: number,
    tasksTotal: number,
    timestamp: number,
    runId: note,
    domains: texts,
    units: number.optional(),
    fix: z.object({ strategy: text, diff: text }).optional(),
    step: note,
    check: note,
    file: note,
    askedAt: number.optional(),
    missed: z.object({ reason: text, answers: number }).optional(),
  });

  const lesson = z.object({
    ...shared,
    title: text,
    applicableDomains: z.array(text),
    description: text,
    sourceCount: number,
    createdAt: number,
    lastUsedAt: number,
    usageCount: number,
    shared: flag,
    pinned: flag,
    disabled: flag,
    retired: flag,
    edited: flag,
    sourceIds: texts,
    goals: texts,
    steps: texts,
    checks: texts,
    paths: texts,
    unproven: flag,
    moved: flag,
    team: note,
    withdrawn: flag,
    layout: note,
    undoneBy: note,
    outcomes: z.object({ given: tally, withheld: tally, uncompared: tally }).optional(),
  });
  return { run, lesson };
}
