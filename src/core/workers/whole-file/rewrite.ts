import { posix } from 'node:path';
import { AttemptFailed } from '../../base/failure';
import { sizeToFit } from '../../providers/prune';
import { clipMiddle, fenced } from '../../base/text';
import { projectFiles } from '../../workspace/search/find';
import { Refusal } from '../../workspace/files/refusal';
import { assertNotGivenUp, type Assignment, badAnswer } from '../assignment';
import { answer } from '../converse';
import { droppedExports, withImports, withNotice } from './dropped-lines';
import { fileBlocks, isBareVersionOf } from './file-blocks';
import { effectOn, isOnlyFunctions, withFunctions } from './functions';
import { WHOLE_FILE_WRITER, systemFor } from '../prompts';
import { instructionsAbout } from '../instructions';
import { relevantFiles } from '../relevant-files';
import { readOrNothing } from '../starting-files';

interface Shown {
  path: string;
  text: string;
  isReadOnly: boolean;
}

const DEFAULT_WINDOW_TOKENS = 8192;
/** Small models lose the task in a long log well before their window is full. */
const LOG_CHARS = 3000;
const READ_ONLY_CHARS = 2500;
/** A rewrite that keeps less of a file than this is a fragment of it. */
const LEAST_SHARE_KEPT = 0.5;

/**
 * The writer for a model that calls tools badly: it is shown files, and answers with them rewritten. It is not asked if
 * what it has `said` already holds new versions of their functions.
 */
export async function rewriteFiles(assignment: Assignment, said = ''): Promise<string> {
  const { instructions } = assignment;
  const { contextTokens } = assignment.model().options;
  const window = sizeToFit(Infinity, { limit: contextTokens ?? DEFAULT_WINDOW_TOKENS });
  const task = taskFor(assignment, Math.max(LOG_CHARS, window / 3));
  const room = window - task.length;
  const shown = await chooseFiles(assignment, task, room - systemFor(WHOLE_FILE_WRITER, { instructions }).length);
  const nested = instructionsAbout(
    shown.filter(isEditable).map(({ path }) => path),
    [instructions],
    assignment,
  );
  const system = systemFor(WHOLE_FILE_WRITER, { instructions: `${instructions}\n\n${nested}`.trim() });
  const ask = async (): Promise<Map<string, string>> => {
    // A file that was pruned on its way to the model would come back with its middle missing.
    const reply = await answer(system, request(task, shown, assignment), assignment, false);
    const answered = rewritesIn(reply, shown);
    if (answered.size > 0) return answered;
    // A small model may echo the words for giving up after a good change, and then the check decides.
    assertNotGivenUp(reply);
    // The same functions again are the same file again.
    if (assignment.isFailing && repeatsFunctions(reply, shown)) return answered;
    throw badAnswer('The answer held no file.', 'Write the path, then the whole file in a code block.');
  };
  const offered = functionsIn(said, shown);
  const rewrites = offered.size > 0 ? offered : await ask();
  const results: string[] = [];
  for (const [path, content] of rewrites) results.push(await writeBack(assignment, path, content, shown, task));
  return results.join('\n');
}

/** The prompt with its logs made short. The step's own words stay as they were written, up to `mostChars`. */
function taskFor({ prompt, ownWords }: Assignment, mostChars: number): string {
  const parts = ownWords ? prompt.split(ownWords) : [prompt];
  return parts.map((part) => clipMiddle(part, LOG_CHARS)).join(clipMiddle(ownWords, mostChars));
}

async function chooseFiles(assignment: Assignment, task: string, room: number): Promise<Shown[]> {
  const { checkout, ownFile } = assignment;
  const read = (path: string): string | undefined => readOrNothing(assignment, path);
  const isJudge = (path: string): boolean => checkout.isProtected(path);
  const paths = ownFile ? [ownFile] : relevantFiles(task, await projectFiles(checkout.root), read, isJudge);
  const files = paths.flatMap((path) => {
    const text = read(path);
    const isReadOnly = checkout.isProtected(path);
    return text === undefined || (isReadOnly && isQuoted(text, task))
      ? []
      : [{ path, isReadOnly, text: isReadOnly ? clipMiddle(text, READ_ONLY_CHARS) : text }];
  });
  // Editable files have first claim on the window, and need room twice: going in and coming out.
  const shown = files
    .toSorted((a, b) => Number(a.isReadOnly) - Number(b.isReadOnly))
    .filter(({ text, isReadOnly }) => {
      const cost = text.length * (isReadOnly ? 1 : 2);
      const fits = cost <= room;
      if (fits) room -= cost;
      return fits;
    });
  if (files.some(isEditable) && !shown.some(isEditable)) {
    const message = 'The file is too long for this model to rewrite whole.';
    throw new AttemptFailed({ category: 'context-limit', kind: 'context-limit', message });
  }
  return shown;
}

/** Shown a test that the failure quotes already, a small model only spends its answer on copying it. */
function isQuoted(test: string, task: string): boolean {
  return test.split('\n').some((line) => /\b(?:assert|expect)\b.{10}/.test(line) && task.includes(line.trim()));
}

/**
 * The likeliest file comes last, next to the question. Asked for a faulty file alone, a small model copies it, so it
 * has to name the fault first. That costs tokens, which other work seldom needs to spend.
 */
function request(task: string, shown: Shown[], { isRepair, isFailing, isStuck }: Assignment): string {
  const files = shown.toReversed().map(({ path, text, isReadOnly }) => {
    return `${path}${isReadOnly ? ' (do not change)' : ''}\n${fenced(text, posix.extname(path).slice(1))}`;
  });
  const editable = shown.filter(isEditable).map(({ path }) => path);
  const target = editable.length === 1 ? editable[0] : 'each file that you change, each after its path';
  const how = isStuck ? 'with the faulty code written anew' : 'changing as little as you can';
  const ask =
    isRepair || isFailing
      ? `Say in one sentence what is wrong. Then write the whole new content of ${target}, ${how}.`
      : `Write the whole new content of ${target}, and nothing else.`;
  return [...files, task, ask].join('\n\n');
}

/** Only the first block for a file counts, since small models go on to add examples of its use. */
function rewritesIn(reply: string, shown: Shown[]): Map<string, string> {
  const rewrites = new Map<string, string>();
  const known = shown.map(({ path }) => path);
  const isBare = shown.some(({ text }) => isBareVersionOf(text, reply));
  for (const block of fileBlocks(
    isBare ? fenced(reply.trim()) : reply,
    known,
    (path) => shown.find((file) => file.path === path)?.text,
  )) {
    const target = shown.find(({ path }) => path === block.path);
    const file =
      block.path && !target?.isReadOnly
        ? target
        : (mostAlike(block.content, shown) ?? ownerOf(block.content, shown) ?? target);
    const path = file?.path ?? block.path;
    if (path && !file?.isReadOnly && !rewrites.has(path)) rewrites.set(path, block.content);
  }
  return rewrites;
}

/** The files whose functions an answer in prose shows changed, as they would then be. */
function functionsIn(said: string, shown: Shown[]): Map<string, string> {
  const rewrites = new Map<string, string>();
  for (const { content } of fileBlocks(said, [], () => undefined)) {
    const file = ownerOf(content, shown);
    const text = file && withFunctions(rewrites.get(file.path) ?? file.text, content);
    if (text) rewrites.set(file.path, text);
  }
  return rewrites;
}

function repeatsFunctions(reply: string, shown: Shown[]): boolean {
  return fileBlocks(reply, [], () => undefined).some(({ content }) =>
    shown.some((file) => isEditable(file) && effectOn(file.text, content) === 'repeats'),
  );
}

/** The one editable file whose functions a block changes. */
function ownerOf(block: string, shown: Shown[]): Shown | undefined {
  const owners = shown.filter((file) => isEditable(file) && effectOn(file.text, block) === 'changes');
  return owners.length === 1 ? owners[0] : undefined;
}

/** The file that an unlabelled block is a version of: the one that it shares most of its words with. */
function mostAlike(content: string, shown: Shown[]): Shown | undefined {
  const wordsOf = (text: string): Set<string> => new Set(text.match(/\w+/g));
  const words = wordsOf(content);
  const scored = shown.map((file) => {
    const own = [...wordsOf(file.text)];
    return { file, share: own.filter((word) => words.has(word)).length / Math.max(own.length, 1) };
  });
  return scored.filter(({ share }) => share >= LEAST_SHARE_KEPT).sort((a, b) => b.share - a.share)[0]?.file;
}

async function writeBack(
  { checkout, isFailing }: Assignment,
  path: string,
  answered: string,
  shown: Shown[],
  task: string,
): Promise<string> {
  const before = shown.find((file) => file.path === path)?.text ?? '';
  const rewritten = withNotice(before, withImports(before, answered), task);
  const isPart = before.length > 500 && rewritten.length < before.length * LEAST_SHARE_KEPT;
  // A fix has no cause to drop what stands beside the functions that it changes.
  const spliced = isFailing && (isPart || isOnlyFunctions(answered)) ? withFunctions(before, answered) : undefined;
  if (isPart && !spliced) {
    throw badAnswer('The answer held only a part of the file.', `Write all of ${path}, with the unchanged parts too.`);
  }
  const content = spliced ?? rewritten;
  const lost = droppedExports(before, content);
  if (lost.length > 0) {
    throw badAnswer('The answer left out lines that the file needs.', `Keep these in ${path}:\n${lost.join('\n')}`);
  }
  checkout.report(`write_file ${path}`);
  try {
    return await checkout.files.write(path, content);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    checkout.refused(error);
    throw badAnswer('A file in the answer was refused.', error.message);
  }
}

function isEditable({ isReadOnly }: Shown): boolean {
  return !isReadOnly;
}
