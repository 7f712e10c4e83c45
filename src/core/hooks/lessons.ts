// A turn is a unit to the lessons, whichever agent takes it.
import { loadSettings } from '../base/config';
import type { Failure } from '../base/failure';
import { redact } from '../base/redact';
import { hashOf } from '../lessons/lesson';
import type { UnitBrief, UnitOutcome } from '../lessons/mistake';
import { LessonSession } from '../lessons/session';
import { excerptOf } from '../verdict/excerpt';
import { projectDomains } from '../workspace/project';
import { projectOf } from '../workspace/project-file';

const UNIT = 'turn';

/** The lessons for a turn that begins, or for its repair of `failure`. */
export function lessonsFor(workspace: string, prompt: string, failure?: Failure): string {
  const attempt = { number: failure ? 1 : 0, failure };
  return sessionIn(workspace, '')?.advise(UNIT, briefOf(workspace, prompt), attempt).prompt ?? '';
}

/** Records how a turn went. Its earlier hooks were other processes, so what they gave is worked out again. */
export function settleTurn(workspace: string, runId: string, prompt: string, outcome: UnitOutcome): void {
  const session = sessionIn(workspace, runId);
  if (!session) return;
  const brief = briefOf(workspace, prompt);
  const repaired = outcome.succeeded ? outcome.failures : outcome.failures.slice(0, -1);
  for (const [number, failure] of [undefined, ...repaired].entries()) session.advise(UNIT, brief, { number, failure });
  session.settle(UNIT, brief, outcome);
  session.close();
}

function sessionIn(workspace: string, runId: string): LessonSession | undefined {
  if (!loadSettings().learn) return undefined;
  const progress = { taskPlan: [], tasksCompleted: 0, tasksTotal: 1 };
  const domains = projectDomains(workspace);
  return new LessonSession({ workspace, runId, domains, holdout: 0, condense: excerptOf, progress: () => progress });
}

function briefOf(workspace: string, text: string): UnitBrief {
  const check = redact(projectOf(workspace).check?.join(' && ') ?? '');
  return { agent: 'writer', text, check: check || undefined, step: hashOf('writer', text, check) };
}
