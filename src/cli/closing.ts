import {
  changedFiles,
  clipMiddle,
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
import { batchLines, branchLines } from './batch-lines';
import { CAP_FLAGS } from './model-flags';
import { indent, type Line, paint } from './style';

const EVIDENCE_CHARS = 1200;
const SHOWN_GROUPS = 5;

/** What a person is shown when a run ends: the answers that it was run for, and remarks on how it went. */
export function closingOf(state: RunState): { answers: Line[]; remarks: Line[] } {
  const steps = [...state.steps.values()];
  const needed = new Set(steps.flatMap(({ needs }) => needs));
  const last = steps.filter((step) => !needed.has(step.step.id) && isAnswer(step));
  const answers = last.flatMap((step) => [
    ...(last.length > 1 ? [paint('bold', `${step.step.id}:`)] : []),
    printable(outputOf(step)).trimEnd(),
  ]);

  if (state.job.branch?.isPerUnit) return { answers: [], remarks: closingOfBranches(state) };

  const batch = batchLines(state, SHOWN_GROUPS);
  const remarks: Line[] = [...(batch.length > 0 ? [...batch, ''] : []), ...verdictLines(state)];
  const failed = troublesOf(state).find(({ status }) => status === 'failed');
  const evidence = failed?.incidents.at(-1)?.failure.detail;
  if (failed && evidence && failureGroups(state).reduce((sum, { units }) => sum + units.length, 0) < 2) {
    remarks.push(`The last failure of ${failed.label}:`);
    remarks.push(paint('dim', indent(clipMiddle(printable(evidence), EVIDENCE_CHARS), '  │ ')));
  }
  const changed = changedFiles(state).length;
  const id = listRunIds(state.workspace)[0] === state.runId ? '' : ` ${state.runId}`;
  const { branch, shards } = state.job;
  if (branch && state.publishedCommit) {
    const { length } = commitsOnBranch(state);
    const what = shards ? 'The whole is' : `${plural(length, 'commit')} ${length === 1 ? 'is' : 'are'}`;
    remarks.push(`${what} on the branch ${branch.name}. Your files are as they were, and nothing was pushed.`);
  } else if (changed > 0) {
    remarks.push(
      `Changed ${plural(changed, 'file')}. See how with \`darn show${id} --diff\`; go back with \`darn undo${id}\`.`,
    );
  }
  if (state.status === 'paused') remarks.push(`To do the rest: \`darn resume${id}\`${wayToReword(state)}.`);
  return { answers, remarks };
}

function wayToReword({ job, steps }: RunState): string {
  if ([...steps.values()].some(({ isDivided }) => isDivided)) return ', with --hint "…" to steer it';
  return `, with ${job.path ? '--reload if you have edited the pipeline' : '--input instruction=… to reword it'}`;
}

function closingOfBranches(state: RunState): Line[] {
  const { runId, commits, status, job } = state;
  const forecast = forecastOf(state);
  const ways = [
    'Your files are as they were, and nothing was pushed. For a BRANCH:',
    `  read it          git diff ${job.branch?.base.slice(0, 10)} BRANCH`,
    `  follow it up     darn goal "…" --after ${runId} --branch BRANCH`,
    `  describe it      darn show ${runId} --pull-request BRANCH`,
    '  merge or drop    git merge BRANCH, or git branch -D BRANCH',
  ];
  return [
    ...branchLines(state),
    ...(commits.length > 0 ? ways : []),
    ...(forecast ? [describeForecast(forecast)] : []),
    ...(status === 'paused' ? [`To do the rest: \`darn resume ${runId}\`.`] : []),
  ];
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
