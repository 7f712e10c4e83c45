import {
  changedFiles,
  closingOutline,
  commitsOnBranch,
  describeForecast,
  failureGroups,
  forecastOf,
  listRunIds,
  loadSettings,
  outputOf,
  plural,
  printable,
  reachedCaps,
  type RunError,
  type RunState,
  type Settings,
  type StepState,
  troublesOf,
  verdictLines,
} from '../core';
import { CAP_FLAGS } from './model-flags';
import { quoted, sectionLines } from './sections';
import { type Line, paint } from './style';

const EXTENT = { items: 5, chars: 1200 };

/** The answers that a run was made for. */
export function answersOf(state: RunState): Line[] {
  const steps = [...state.steps.values()];
  const needed = new Set(steps.flatMap(({ needs }) => needs));
  const last = steps.filter((step) => !needed.has(step.step.id) && isAnswer(step));
  return last.flatMap((step) => [
    ...(last.length > 1 ? [paint('bold', `${step.step.id}:`)] : []),
    printable(outputOf(step)).trimEnd(),
  ]);
}

/** What a person is told when a run ends: how it went, and what to do next. */
export function remarksOn(state: RunState): Line[] {
  const id = listRunIds(state.workspace)[0] === state.runId ? '' : ` ${state.runId}`;
  const forecast = forecastOf(state);
  const remarks = sectionLines(closingOutline(state), EXTENT);
  if (remarks.length > 0) remarks.push('');
  if (forecast) remarks.push(describeForecast(forecast));
  if (state.job.branch?.isPerUnit) remarks.push(...waysWithBranches(state));
  else remarks.push(...verdictLines(state), ...loneFailure(state), ...whereTheWorkIs(state, id));
  if (state.status === 'paused') remarks.push(`To do the rest: \`darn resume${id}\`, with ${wayToReword(state)}.`);
  return remarks;
}

/** Several failures are told by cause instead. */
function loneFailure(state: RunState): Line[] {
  const failed = troublesOf(state).find(({ status }) => status === 'failed');
  const evidence = failed?.incidents.at(-1)?.failure.detail;
  if (!failed || !evidence || failureGroups(state).flatMap(({ units }) => units).length > 1) return [];
  return [`The last failure of ${failed.label}:`, quoted(evidence, EXTENT.chars, '')];
}

function whereTheWorkIs(state: RunState, id: string): string[] {
  const { branch, shards } = state.job;
  if (branch && state.publishedCommit) {
    const { length } = commitsOnBranch(state);
    const what = shards ? 'The whole is' : `${plural(length, 'commit')} ${length === 1 ? 'is' : 'are'}`;
    return [`${what} on the branch ${branch.name}. Your files are as they were, and nothing was pushed.`];
  }
  const changed = changedFiles(state).length;
  if (changed === 0) return [];
  return [
    `Changed ${plural(changed, 'file')}. See how with \`darn show${id} --diff\`; go back with \`darn undo${id}\`.`,
  ];
}

function waysWithBranches({ runId, commits, job }: RunState): string[] {
  if (commits.length === 0) return [];
  return [
    'Your files are as they were, and nothing was pushed. For a BRANCH:',
    `  read it          git diff ${job.branch?.base.slice(0, 10)} BRANCH`,
    `  follow it up     darn goal "…" --after ${runId} --branch BRANCH`,
    `  describe it      darn show ${runId} --pull-request BRANCH`,
    '  merge or drop    git merge BRANCH, or git branch -D BRANCH',
  ];
}

function wayToReword({ job, steps }: RunState): string {
  if (job.path && ![...steps.values()].some(({ isDivided }) => isDivided) && !job.branch?.isPerUnit)
    return '--reload if you have edited the pipeline';
  return job.inputs.instruction ? '--input instruction=… to reword it' : '--hint "…" to steer it';
}

/** A saved answer, or a writer's note on each of many files, is not worth the screen. */
function isAnswer(state: StepState): boolean {
  const { step } = state;
  const isNoise = step.forEach !== undefined && (step.agent ?? 'writer') === 'writer';
  return !step.saveAs && !isNoise && outputOf(state).trim() !== '';
}

/** Adds the command that carries the run on. It repeats `--model`, since a run does not keep its models. */
export function withWayOn(error: RunError, state: RunState, given: Partial<Settings>): RunError {
  if (error.code === 'guardrail_blocked' || error.code === 'internal_error' || state.job.verifies) return error;
  const { runId, resumeAt, usage, job } = state;
  const reached = error.code === 'budget_exhausted' ? reachedCaps(usage, { ...loadSettings(), ...job.caps }) : [];
  const flags = [
    ...(given.models ?? []).map((model) => `--model ${/^[\w./:@-]+$/.test(model) ? model : JSON.stringify(model)}`),
    ...reached.map((cap) => CAP_FLAGS[cap]),
  ];
  const lead = error.code === 'run_failed' ? `See why with \`darn show ${runId}\`.` : error.hint;
  const when = resumeAt ? ` after ${new Date(resumeAt).toLocaleString()}` : '';
  return { ...error, hint: `${lead} To carry on${when}: \`${['darn resume', runId, ...flags].join(' ')}\`` };
}
