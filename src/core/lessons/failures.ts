import type { TaskStep } from '../base/agent';
import type { Failure } from '../base/failure';
import { redact, redactDeep } from '../base/redact';
import { signatureOf, steadyText } from '../base/signature';
import { clipMiddle } from '../base/text';
import { newId, type FailedRunRecord } from './lesson';

const MAX_TEXT = 4000;
const MAX_ITEMS = 100;

/** A failed run, as a program reports it. */
export interface FailureReport {
  goal: string;
  error?: string;
  agentResults: { agent: string; success: boolean; summary: string }[];
  taskPlan: TaskStep[];
  /** Lines such as `  📄 src/a.ts (created)`. */
  fileChanges: string;
  tasksCompleted: number;
  tasksTotal: number;
  /** Keeps the lessons from this failure to one workspace. */
  workspace?: string;
  /** What a run knows of a failure, beyond what any caller can say. */
  facts?: Pick<
    FailedRunRecord,
    'runId' | 'domains' | 'signatures' | 'units' | 'attempts' | 'fix' | 'evidence' | 'step' | 'check' | 'file'
  >;
}

/** A record that is safe to store and of bounded size. Redaction comes first, since half a secret goes unrecognised. */
export function failureRecord(report: FailureReport, workspace: string | undefined): FailedRunRecord {
  const { goal, error, agentResults, taskPlan = [], fileChanges = '', tasksCompleted, tasksTotal, facts } = report;
  const { fix, evidence, ...rest } = facts ?? {};
  return {
    id: newId('fail'),
    goal: safe(goal),
    ...(error && { error: safe(error) }),
    failedAgents: agentResults
      .filter(({ success }) => !success)
      .slice(0, MAX_ITEMS)
      .map(({ agent, summary }) => ({ agent: safe(agent), summary: safe(summary) || 'failed' })),
    taskPlan: taskPlan.slice(0, MAX_ITEMS).map(({ id, description, agentType }) => ({
      id: safe(id),
      description: safe(description, 500),
      agentType: safe(agentType),
    })),
    fileChanges: parseFileChanges(fileChanges).slice(0, MAX_ITEMS),
    tasksCompleted: Number.isFinite(tasksCompleted) ? tasksCompleted : 0,
    tasksTotal: Number.isFinite(tasksTotal) ? tasksTotal : 0,
    timestamp: Date.now(),
    ...redactDeep(rest),
    ...(workspace && { workspace }),
    ...(fix && { fix: { strategy: fix.strategy, diff: safe(fix.diff) } }),
    ...(evidence && { evidence: { lines: safe(evidence.lines), ...(evidence.diff && { diff: safe(evidence.diff) }) } }),
  };
}

/** Callers without types may leave a text out, and that must not damage the file. */
const safe = (text: string | undefined, max = MAX_TEXT): string => clipMiddle(redact(String(text ?? '')), max);

/** Reads lines such as `  📄 src/a.ts (created)`. The icon is optional, and other lines are passed over. */
function parseFileChanges(lines: string): FailedRunRecord['fileChanges'] {
  return lines.split('\n').flatMap((line) => {
    const [, path, status] = /^(.*\S)\s+\(([a-z][\w -]*)\)$/i.exec(line.trim().replace(ICON, '')) ?? [];
    return path && status ? [{ path: safe(path), status: safe(status) }] : [];
  });
}

const ICON = /^(?:\p{Extended_Pictographic}|\p{So}|\uFE0F|\u200D)+\s+/u;

/** An outage or a spent budget says nothing about the code, and blocked text must not find its way into a prompt. */
export function isAboutTheWork({ category, source }: Failure): boolean {
  return source !== 'provider' && !['provider-error', 'budget-exhausted', 'injection-blocked'].includes(category);
}

/** A signature that leaves out file names, quoted words and numbers, so one mistake made in many files has one. */
export function broadSignature(failure: Failure): string {
  const blur = (text: string): string =>
    steadyText(text)
      .replace(/\S+/g, (word) => (/\/|\w\.[a-z]\w{0,4}\W{0,3}$/i.test(word) ? '_' : word))
      .replace(/(?<!\w)(?:'[^'\n]{0,200}'|"[^"\n]{0,200}")|\b\d+\b/g, '_');
  return signatureOf({ ...failure, message: blur(failure.message), detail: blur(failure.detail ?? '') });
}
