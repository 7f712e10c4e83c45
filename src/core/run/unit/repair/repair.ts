import type { Failure } from '../../../base/failure';
import { clipMiddle, fenced } from '../../../base/text';
import { withoutThoughts } from '../../../base/thoughts';
import { timeoutOf } from '../../../pipeline/pipeline';
import type { Message } from '../../../providers/provider';
import type { RepairBudget } from '../../../repair/budget';
import { ErrorRepairEngine } from '../../../repair/engine';
import type { Attempt } from '../../../repair/options';
import { Rewording } from '../../../repair/rewording';
import { excerptOf } from '../../../verdict/excerpt';
import { diffOf } from '../../../workspace/checkout/diff';
import { labelOf } from '../../record/events';
import { approveRepair } from './approve-repair';
import { attempt, type Tried } from '../attempt';
import type { Unit } from '../unit';

const TRIED_CHARS = 3000;

/** Has the repair engine try a failed unit again, until its work has landed or nothing more can be done. */
export function repair(unit: Unit, failure: Failure, budget: RepairBudget): Promise<Tried> {
  const { task, log, settings, calls } = unit;
  const engine = new ErrorRepairEngine({
    repairMode: log.state.job.mode,
    maxRepairs: task.step.maxRepairs ?? settings.maxRepairs,
    repairTimeoutMs: timeoutOf(task.step),
    fallbackModels: calls.fallbacks(),
    budget,
    signal: log.signal,
    approve: (request) => approveRepair(unit, request),
  });
  const rewording = new Rewording(task.prompt);
  return engine.mend(labelOf(task.id), failure, (next) => attempt(unit, next, () => goalOf(unit, rewording, next)));
}

type Parts = Pick<Unit, 'attempts' | 'access' | 'calls' | 'log'>;

/** A repair starts from the last attempt's files or, after two that made things worse, from the best so far. */
async function goalOf(unit: Parts, rewording: Rewording, next: Attempt): Promise<string> {
  const { attempts, access, log } = unit;
  const tried = clipMiddle(await diffOf(log.blobs, attempts.changes), TRIED_CHARS);
  const back = attempts.climb.stepBack();
  if (back) {
    access.files.forgetReads();
    attempts.memory.thread = [];
    attempts.ruling = back.ruling;
    attempts.wasIdle = false;
    next.failure = back.ruling.failure ?? next.failure;
  }
  const goal = await rewording.goalFor(next, (question) => advice(unit, tried, question));
  if (!back) return goal;
  const diff = fenced(clipMiddle(await diffOf(log.blobs, back.tried), TRIED_CHARS), 'diff');
  return `${goal}\n\nThis was tried, made things worse, and has been taken back. Do not repeat it.\n${diff}`;
}

/** The call through which `alternative-approach` asks for another way. */
async function advice({ attempts, calls }: Parts, tried: string, question: string): Promise<string> {
  const text = (tried && `What was tried:\n${fenced(tried, 'diff')}\n\n`) + excerptOf(question);
  const asked: Message = { role: 'user', text };
  const reply = await calls.call({ system: 'You advise a programmer.', messages: [asked] }, attempts.current);
  const words = withoutThoughts(reply.text);
  attempts.messages.push(asked, { role: 'assistant', text: words, calls: [] });
  return words;
}
