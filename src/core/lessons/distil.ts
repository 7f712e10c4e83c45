import type { LLMCallFn } from '../base/agent';
import { AttemptFailed } from '../base/failure';
import { redact } from '../base/redact';
import { messageOf, oneLine } from '../base/text';
import { abortable } from '../base/time';
import { account, draftsIn, promptFor, type Draft } from './distil-prompt';
import { isParticular, unstatedRules } from './evidence';
import { addDistilled, passOverKnown } from './learnt';
import { newId, pendingIn, type FailedRunRecord, type Memory } from './lesson';
import { trimLessons } from './memory';

/** With the instructions and the answer, this much fits a window of 4,000 tokens. */
const MAX_BATCH_CHARS = 4800;
const MAX_BATCH = 10;
const MAX_MISSES_IN_A_ROW = 3;

export interface DistilOptions {
  /** Which of the pending failures to ask about. The default is all. */
  only?: (failure: FailedRunRecord) => boolean;
  /** Told why a call gave nothing. Its failures stay pending. */
  onMiss?: (reason: string) => void;
  signal?: AbortSignal;
}

/** For a `callLLM` to throw when the model answered, and was paid, but did not finish. */
export class CutOff extends Error {
  constructor() {
    super("The answer was cut off at the model's output limit.");
  }
}

/** Changes the memory, and gives undefined if it cannot be saved. */
type Change = <T>(edit: (memory: Memory) => T) => T | undefined;

type Answer = { drafts: Draft[] } | { reason: string; isPaid: boolean };

/** Distils `pending`, a batch a call, and counts the new lessons. */
export async function distil(
  pending: FailedRunRecord[],
  callLLM: LLMCallFn,
  change: Change,
  { only = () => true, onMiss, signal }: DistilOptions,
): Promise<number> {
  const untried = new Set(pending.filter(only).map(({ id }) => id));
  let added = 0;
  let misses = 0;
  while (untried.size > 0 && misses < MAX_MISSES_IN_A_ROW && !signal?.aborted) {
    // Read as a writer: a store that cannot be saved is not worth a call. Others may have distilled or cleared since.
    const batch = nextBatch(change(pendingIn)?.filter(({ id }) => untried.has(id)) ?? []);
    if (batch.length === 0) break;
    for (const { id } of batch) untried.delete(id);
    const answer = await ask(callLLM, batch, signal);
    if ('drafts' in answer) {
      const drafts = answer.drafts
        .filter(isGrounded)
        .map(completed)
        .map((draft) => ({ ...draft, id: newId('lesson') }));
      added += change((memory) => keep(memory, batch, drafts)) ?? 0;
      misses = 0;
    } else if (!signal?.aborted) {
      change((memory) => noteMiss(memory, batch, answer));
      onMiss?.(answer.reason);
      misses++;
    }
  }
  return added;
}

/** The newest failures of one workspace that fit a prompt. Newest first, so one that always misses holds up no later one. */
function nextBatch(pending: FailedRunRecord[]): FailedRunRecord[] {
  const batch: FailedRunRecord[] = [];
  let chars = 0;
  for (const run of pending.filter(({ workspace }) => workspace === pending.at(-1)?.workspace).reverse()) {
    chars += account(run).length;
    // A failure with its fix makes the best lesson, and a small model draws it only when asked about that one alone.
    const isFull = batch.length === MAX_BATCH || chars > MAX_BATCH_CHARS || run.fix || batch[0]?.fix;
    if (batch.length > 0 && isFull) break;
    batch.unshift(run);
  }
  return batch;
}

/** It sets no limit on the answer, since a thinking model's reasoning counts against one. */
async function ask(callLLM: LLMCallFn, batch: FailedRunRecord[], signal?: AbortSignal): Promise<Answer> {
  try {
    const reply = await abortable(callLLM(promptFor(batch), { temperature: 0.2, signal }), signal);
    const drafts = draftsIn(String(reply ?? ''), batch);
    return drafts ? { drafts } : { reason: "The model's answer was not a list of lessons.", isPaid: true };
  } catch (error) {
    const reason = error instanceof AttemptFailed ? error.failure.message : messageOf(error);
    return { reason: oneLine(redact(reason), 300), isPaid: error instanceof CutOff };
  }
}

/** A failure that a program reported in its own words has no evidence to hold a lesson against. */
function isGrounded({ text, sources }: Draft): boolean {
  return sources.some(({ evidence, check }) => !evidence || isParticular(text, evidence, check));
}

/** The check's own words make up for what the model left out. */
function completed(draft: Draft): Draft {
  const { text, sources } = draft;
  const rules = sources.flatMap(({ evidence }) => (evidence ? unstatedRules(text.description, evidence) : []));
  if (rules.length === 0) return draft;
  const description = `${text.description.replace(/\.$/, '')}. The check said: ${rules.join('; ')}`;
  return { sources, text: { ...text, description } };
}

function keep(memory: Memory, batch: FailedRunRecord[], drafts: (Draft & { id: string })[]): number {
  const before = new Set(memory.lessons);
  const stored = new Set(memory.failedRuns.map(({ id }) => id));
  // Failures that were cleared while the model wrote must not come back as lessons.
  for (const { id, text, sources } of drafts)
    if (sources.some((source) => stored.has(source.id))) addDistilled(memory, id, text, sources);
  for (const run of among(memory, batch)) {
    memory.distilled.add(run.id);
    run.askedAt = Date.now();
    delete run.missed;
  }
  passOverKnown(memory);
  trimLessons(memory);
  return memory.lessons.filter((lesson) => !before.has(lesson)).length;
}

function noteMiss(
  memory: Memory,
  batch: FailedRunRecord[],
  { reason, isPaid }: Exclude<Answer, { drafts: unknown }>,
): void {
  for (const run of among(memory, batch)) {
    run.missed = { reason, answers: (run.missed?.answers ?? 0) + Number(isPaid) };
    if (isPaid) run.askedAt = Date.now();
  }
}

const among = ({ failedRuns }: Memory, batch: FailedRunRecord[]): FailedRunRecord[] =>
  failedRuns.filter((run) => batch.some(({ id }) => id === run.id));
