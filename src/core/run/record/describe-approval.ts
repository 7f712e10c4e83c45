import type { Failure, RepairStrategy } from '../../base/failure';
import { listed, oneLine, plural } from '../../base/text';
import { nameOf } from '../../base/verdict';
import { formatCost } from '../../providers/ledger';
import type { PendingApproval } from './events';
import { errorOf } from './lead';
import { shortId } from './naming';

const REPAIRS: Record<RepairStrategy, string> = {
  're-prompt': 'Ask the model again, showing it this failure',
  'switch-model': 'Go on with another model',
  'adjust-temperature': 'Ask again at a lower temperature',
  'retry-tool': 'Run it again',
  'alternative-approach': 'Ask for a different approach, then try that',
  'skip-step': 'Give up on it',
};

/** A native dialog does not scroll. These keep a request, with its folder, to ten short lines. */
const LINE_CHARS = 90;
const TEXT_LINES = 4;

type Line = string | false | undefined;

/** A request in words that every surface shows. */
export interface ApprovalWords {
  question: string;
  /** What failed, what Darn will do and what that costs, and then where the request comes from. Nothing is cut. */
  lines: string[];
  /** The same in at most nine short lines. */
  brief: string[];
  /** `brief` leaves out the command, which must be read whole before it is approved. */
  hidesCommand: boolean;
}

export function describeApproval(request: PendingApproval): ApprovalWords {
  const text = textOf(request);
  const rest = [...factsOf(request), ...originOf(request)].filter((line): line is string => Boolean(line));
  const rows = text.reduce((sum, line) => sum + Math.ceil((line.length || 1) / LINE_CHARS), 0);
  const hidesCommand = request.kind === 'command' && rows > TEXT_LINES;
  let briefText = text;
  if (hidesCommand) briefText = ['The command is too long for this dialog. Read it in Show Details to approve it.'];
  else if (rows > TEXT_LINES) briefText = [...text.slice(0, TEXT_LINES).map(short), 'Show Details has all of it.'];
  return {
    question: visible(questionOf(request)),
    lines: [...text, ...rest.map((line) => visible(line.replace(/\s+/g, ' ')))],
    brief: [...briefText, ...rest.map(short)],
    hidesCommand,
  };
}

function questionOf({ kind, nextModel, path }: PendingApproval): string {
  const questions = {
    repair: nextModel ? `Switch to ${nextModel}?` : 'Repair this failure?',
    plan: 'Carry out this plan?',
    delete: `Delete ${path}?`,
    'protected-edit': `Change the protected file ${path}?`,
    overrule: 'Keep this work all the same?',
    command: 'Run a command that is not on the allow list?',
  };
  return questions[kind];
}

/** Each line of a command is marked as one, so that none can pass for a line of Darn's own. */
function textOf({ kind, text }: PendingApproval): string[] {
  const lines = text?.split('\n').map(visible) ?? [];
  if (kind !== 'command') return lines.filter(Boolean);
  return lines.map((line, index) => `${lines.length === 1 ? 'Command' : `Command, line ${index + 1}`}: ${line}`);
}

function factsOf(request: PendingApproval): Line[] {
  const { kind, agent, failure, changed, nextModel, strategy = 're-prompt' } = request;
  const repair = nextModel ? `Go on with ${nextModel}` : REPAIRS[strategy];
  // That nothing was changed is news only where a check judged the work.
  const tellsChanges = changed && (changed.length > 0 || failure?.source === 'check');
  return [
    ...(failure ? failureLines(failure) : []),
    kind === 'repair' && `Next: ${repair} (${strategy})`,
    kind === 'overrule' && 'Next: Approving keeps the work. Denying counts it as failed.',
    costOf(request),
    tellsChanges && `Changed so far: ${listed(changed) || 'nothing'}`,
    agent && `Asked by: the outside agent ${agent}`,
    kind === 'command' && 'It runs with your rights, and what it does outside the folder cannot be undone.',
    kind === 'protected-edit' && 'This file judges the work. Changing it can make a wrong change pass.',
  ];
}

function failureLines(failure: Failure): Line[] {
  const { source, message, detail, command, results = [] } = failure;
  // With no command, the checks have passed, and it is the work that is refused.
  if (!command && results.length > 0) return [`Failure: ${message}`, `Namely: ${listed(results.map(nameOf), 2)}`];
  const tests = results.flatMap(({ kind, name }) => (kind === 'test' ? name : []));
  const error = errorOf(failure);
  return [
    tests.length > 0 ? `Failing test${tests.length > 1 ? 's' : ''}: ${listed(tests, 2)}` : `Failure: ${message}`,
    error && `First error: ${error}`,
    source === 'provider' && detail && `The provider said: ${oneLine(detail, 200)}`,
    source === 'verdict' && detail && `The reviewer said: ${oneLine(detail, 200)}`,
  ];
}

function costOf({ cost, failure, strategy }: PendingApproval): Line {
  if (!cost)
    return failure?.source === 'command' && strategy === 'retry-tool' && 'Likely cost: nothing, as no model is called';
  const price = cost.usd === undefined ? 'price unknown' : formatCost(cost.usd);
  return `Likely cost: about ${plural(cost.tokens, 'token')}, ${price}`;
}

/** The end of the run's id tells two runs apart even where their inputs begin alike. */
function originOf({ taskId, command, runId, runName = 'Run', inputs = {} }: PendingApproval): Line[] {
  const given = Object.entries(inputs).filter(([, value]) => value);
  const room = Math.max(20, LINE_CHARS / given.length);
  return [
    command && `Command: ${command}`,
    `Step: ${taskId}`,
    `Run: ${oneLine(runName, 60)} (${shortId(runId)})`,
    given.length > 0 && `Inputs: ${given.map(([name, value]) => oneLine(`${name}=${value}`, room)).join(', ')}`,
  ];
}

const short = (line: string): string => oneLine(visible(oneLine(line, LINE_CHARS)), LINE_CHARS);

/** What cannot be seen, or would move other text, is spelt out. It is part of what is approved. */
function visible(text: string): string {
  return text.replace(/(?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (odd) => `\\u{${odd.codePointAt(0)?.toString(16)}}`);
}
