import type { Failure } from '../base/failure';
import { clipMiddle, oneLine } from '../base/text';
import { Rewording } from '../repair/rewording';
import { strategyFor } from '../repair/strategies';
import { verdictLines } from '../report/account';
import { readRun } from '../run/record/history';
import type { RunState } from '../run/record/state';
import { describeTestEdits } from '../run/record/describe';
import { verifiedUnitOf } from '../run/verify/mend';
import { verifyAgainst } from '../run/verify/verify';
import { reasonForGivingUp } from '../workers/assignment';
import { type FileChange, kindOfChange, netChanges, reversed } from '../workspace/checkout/changes';
import { diffOf } from '../workspace/checkout/diff';
import { type Answer, HOOKED_AGENTS } from './agents';
import type { HookCall } from './call';
import { lessonsFor, settleTurn } from './lessons';
import { SENT_BACK, type Turn, type TurnNotes } from './turn';

const MOST_SENT_BACK = 3;
/** Agents cut what a hook says at about 10,000 characters. */
const EVIDENCE_CHARS = 5000;

const ANOTHER_WAY =
  'Before you edit, say in a few sentences why your last try did not help, and what you will do differently.';
const WAY_OUT =
  'If it cannot be done honestly, or the user asked for just this, change nothing and end with a line that starts with "GIVE UP:" and says why.';

/** A stop with something to judge. */
interface Stop extends HookCall {
  changes: FileChange[];
  /** The files are as they were when the work was last sent back. */
  isAsBefore: boolean;
  lastWords: string;
}

/** Verifies a turn's work, and either sends it back or lets the agent go. */
export async function judgeTurn(turn: Turn, notes: TurnNotes, stop: Stop): Promise<Answer> {
  const { workspace } = turn;
  const { last, sentBack, prompt } = notes;
  const runId = stop.isAsBefore && last ? last.runId : await verifyTurn(turn, prompt, stop);
  const run = readRun(workspace, runId);
  const unit = verifiedUnitOf(run);
  const failure = unit?.failure?.source === 'check' && run.error?.code === 'run_failed' ? unit.failure : undefined;
  const isWeakened = failure !== undefined && !failure.command && Boolean(unit?.verdict?.weakened.length);
  const hasHadItsSay = sentBack.length >= MOST_SENT_BACK || (isWeakened && sentBack.some((one) => one.isWeakened));
  const hasGivenUp = sentBack.length > 0 && reasonForGivingUp(stop.lastWords) !== undefined;
  const answered = (wasSentBack: boolean): TurnNotes['last'] => ({
    at: Date.now(),
    runId,
    changes: stop.changes,
    wasSentBack,
  });

  if (failure && !hasHadItsSay && !hasGivenUp) {
    const strategy = strategyFor(failure, sentBack.length + 1, {}, sentBack.at(-1));
    const sendBack = await repairPrompt(run, notes, { failure, strategy }, stop.isAsBefore);
    turn.write({ ...notes, sentBack: [...sentBack, { failure, strategy, isWeakened }], last: answered(true) });
    return { sendBack };
  }
  turn.write({ ...notes, last: answered(false) });
  if (run.status !== 'succeeded' && !failure)
    return { message: `Darn could not judge this turn, so its work is unchecked. ${whyUnchecked(run, stop.signal)}` };
  // Nothing is learnt from a mend that raised a doubt, or twice from one turn.
  if (!unit?.verdict?.doubts.length && last?.wasSentBack !== false) {
    await settle(turn, notes, stop.changes, runId, failure);
    await stop.onEnd?.(run);
  }
  const lead = failure && `The work still fails. ${failure.message} See \`darn show ${runId}\`.`;
  return {
    message: `Darn: ${[lead, ...verdictLines(run), unit && describeTestEdits(unit)].filter(Boolean).join('\n')}`,
  };
}

async function verifyTurn(turn: Turn, task: string, { agent, signal }: Stop): Promise<string> {
  const base = {
    name: 'the start of the turn',
    title: [HOOKED_AGENTS[agent].title, oneLine(task, 50)].filter(Boolean).join(': '),
    findChanges: ({ log }: { log: { blobs: Turn['blobs'] } }) => turn.changes(log.blobs),
    isUndoable: true,
  };
  return (await verifyAgainst(base, { workspace: turn.workspace, task, signal })).runId;
}

function whyUnchecked({ error }: RunState, signal: AbortSignal): string {
  if (signal.aborted) return 'It ran out of time. `darn verify` has more.';
  return error?.code === 'not_found'
    ? 'No test command was found: name one as "check" in .darn/project.yaml.'
    : (error?.message ?? '');
}

async function repairPrompt(
  run: RunState,
  { sentBack, prompt }: TurnNotes,
  { failure, strategy }: Pick<TurnNotes['sentBack'][number], 'failure' | 'strategy'>,
  wasIdle: boolean,
): Promise<string> {
  const goal = `${SENT_BACK} (${sentBack.length + 1} of at most ${MOST_SENT_BACK} times).`;
  const detail = clipMiddle(failure.detail ?? '', EVIDENCE_CHARS);
  const attempt = { strategy, failure: { ...failure, detail } };
  const parts = [
    await new Rewording(goal).goalFor(attempt, () => Promise.resolve(ANOTHER_WAY)),
    failure.command && `The check is: ${oneLine(failure.command, 300)}`,
    wasIdle && 'Your last answer left the files exactly as they were.',
    clipMiddle(run.notices.join('\n'), 500),
    lessonsFor(run.workspace, prompt, failure),
    WAY_OUT,
  ];
  return parts.filter(Boolean).join('\n\n');
}

async function settle(
  turn: Turn,
  { prompt, sentBack, last }: TurnNotes,
  changes: FileChange[],
  runId: string,
  failure: Failure | undefined,
): Promise<void> {
  const strategy = failure ? undefined : sentBack.at(-1)?.strategy;
  const fix = strategy && { strategy, diff: await diffOf(turn.blobs, [...reversed(last?.changes ?? []), ...changes]) };
  settleTurn(turn.workspace, runId, prompt, {
    succeeded: !failure,
    failures: [...sentBack.map((one) => one.failure), ...(failure ? [failure] : [])],
    fix,
    files: netChanges(changes).map((change) => ({ path: change.path, status: kindOfChange(change) })),
  });
}
