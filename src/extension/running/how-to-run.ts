import * as vscode from 'vscode';
import { type AgentStep, type Caps, formatCost, newBranch, plural, type RunPreview } from '../../core';
import { askText, objectionTo } from '../dialogs/asking';
import { askModal } from '../dialogs/problems';
import { paragraphs } from '../words/screen-text';
import { currentSettings } from './host';
import { TRIAL_UNITS } from './trials';

/** More than this many requests to the editor's models is worth a question, and more files than this is bulk use. */
const MANY = 20;
/** Guesses: an agent with tools takes about eight turns, and a plan has about three steps. */
const REQUESTS_A_UNIT: Record<AgentStep['agent'], number> = { ask: 1, writer: 8, reviewer: 8, planner: 32 };
const ON_BRANCH = 'Run on a Branch';
const SET_LIMIT = 'Set a Limit and Run';

/**
 * Shows a run's size and cost, if `always` or if its steps `onEditor` would ask much of the editor's models.
 * Resolves to what the user's choice adds to the request, or to nothing if they back out.
 */
export async function askHowToRun(
  workspace: string,
  { steps, tokens, costUsd }: RunPreview,
  onEditor: AgentStep[],
  always: boolean,
  hasTickets: boolean,
): Promise<{ limit?: number; branch?: string } | undefined> {
  const batches = steps.filter((step) => step.tokens > 0 && step.units[0]);
  const files = batches.reduce((sum, { units }) => sum + units.length, 0);
  const passedOver = batches.reduce((sum, step) => sum + step.passedOver.length, 0);
  const unitsOf = (id: string): number => steps.find((step) => step.id === id)?.units.length ?? 1;
  const requests = onEditor.reduce((sum, { id, agent }) => sum + unitsOf(id) * REQUESTS_A_UNIT[agent], 0);
  const unlisted = steps.filter(({ isListed }) => isListed === false);
  const isUncounted = onEditor.some(({ id }) => unlisted.some((step) => step.id === id));
  const isBulk = isUncounted || (onEditor.some(({ forEach }) => forEach) && files > MANY);
  const isUnbounded = (isUncounted || requests > MANY) && (currentSettings() as Caps).maxRequests === undefined;
  if (!always && !isBulk && !isUnbounded) return {};
  const detail = paragraphs(
    files &&
      `About ${plural(tokens, 'token')} on ${batches[0]?.model ?? 'the chosen model'}, ${formatCost(costUsd)}. Repairs come on top.`,
    hasTickets && 'Each ticket starts from HEAD and gets a branch of its own. Your files stay as they are.',
    unlisted.length &&
      'The list is made when the run starts, so its size and cost are unknown. A trial forecasts them.',
    passedOver && `Passed over as binary, too large, secret or a link: ${plural(passedOver, 'file')}.`,
    isUnbounded &&
      `This may send ${isUncounted ? 'many requests' : `about ${plural(requests, 'request')}`} to the editor's own models, and your subscription may count each as a premium request. With a limit, Darn stops a run there and no longer asks this.`,
    isBulk &&
      "The providers of the editor's models may limit or suspend an account for bulk use. A provider with an API key suits a large batch better.",
  );
  const trial = hasTickets ? `Try ${TRIAL_UNITS} Tickets` : `Try on ${TRIAL_UNITS} Files`;
  const counted = files > 0 ? plural(files, hasTickets ? 'ticket' : 'file') : "the editor's models";
  const choice = await askModal(
    isBulk || isUnbounded ? 'Warning' : 'Information',
    `Run on ${unlisted.length > 0 ? 'all that is listed' : counted}?`,
    detail,
    (unlisted.length > 0 || files > TRIAL_UNITS) && trial,
    'Run',
    always && !hasTickets && ON_BRANCH,
    isUnbounded && SET_LIMIT,
  );
  if (choice === trial) return { limit: TRIAL_UNITS };
  if (choice === SET_LIMIT) return (await setLimit(Math.max(requests, MANY))) ? {} : undefined;
  if (choice !== ON_BRANCH) return choice ? {} : undefined;
  const branch = await askBranch(workspace);
  return branch ? { branch } : undefined;
}

export async function askBranch(workspace: string): Promise<string | undefined> {
  const name = await askText({
    title: 'Run on a Branch',
    prompt: 'A name for the new branch. It starts from HEAD, and gets a commit for each unit that passes.',
    placeHolder: 'darn/migration',
    check: (text) => objectionTo(() => newBranch(workspace, text.trim())),
  });
  return name?.trim();
}

async function setLimit(likely: number): Promise<boolean> {
  const limit = await askText({
    title: 'Limit requests',
    prompt: 'The most requests that one run may make. A run that reaches it can be resumed.',
    value: String(2 * likely),
    check: (text) => (/^[1-9]\d{0,8}$/.test(text.trim()) ? undefined : 'Give a whole number above 0.'),
  });
  if (limit !== undefined) await vscode.workspace.getConfiguration('darn').update('maxRequests', Number(limit), true);
  return limit !== undefined;
}
