import {
  changedFiles,
  countPutBack,
  describeApproval,
  describeChange,
  describeFindings,
  describeForecast,
  describeStatus,
  describeTestEdits,
  forecastOf,
  formatDuration,
  formatUsage,
  labelOf,
  oneLine,
  plural,
  progressOf,
  type RunState,
  testEditsIn,
  unchangedUnits,
} from '../../core';
import { activeBetween, nowOf } from '../words/durations';
import { dotted } from '../words/screen-text';
import { whatWentWrong } from '../words/what-went-wrong';
import { inEditorWords } from '../words/wording';
import { drawBatches } from './batches';
import { drawGraph } from './graph';
import { andMore, icon, type Part, part, present, section, shownOf } from './parts';
import { drawUnits, type Texts } from './attempts';
import { drawTickets } from './tickets';
import { drawTimeline } from './timeline';
import { chooseUnits, metFailure, type Viewing } from './units';
import { drawVerdict } from './verdict';

export interface Page {
  parts: Part[];
  texts: Texts;
}

const FIRST_LINES = 50;

/** The whole report. Its size grows with what the reader asks for, not with the run's. */
export function drawReport(run: RunState, viewing: Viewing, now: number): Page {
  const end = nowOf(run, now);
  const { shown, hidden } = chooseUnits(run, viewing);
  const troubled = shown.filter(({ unit }) => metFailure(unit));
  const texts: Texts = new Map();
  const passedOver = [...run.steps.values()].flatMap((step) => step.passedOver);
  const others = shown.filter(({ unit }) => !metFailure(unit) && unit.attempts.some(({ transcript }) => transcript));
  const parts = present([
    header(run, end),
    banners(run),
    drawTickets(run, viewing),
    drawVerdict(run, viewing),
    section('Steps', drawGraph(run, viewing), viewing.step !== undefined && filterNote(viewing.step)),
    drawBatches(run, viewing),
    shown.length > 0 && section('Timeline', drawTimeline(run, shown, end), hidden > 0 && moreNote(hidden)),
    troubled.length > 0 && section('Failures and repairs', drawUnits(run, troubled, texts)),
    others.length > 0 && section('Conversations', drawUnits(run, others, texts)),
    list(viewing, 'Lessons given', [...run.lessons.values()], (title) => [title]),
    list(viewing, 'Changed files', changedFiles(run), (file) => [file.path, describeChange(file)]),
    list(viewing, 'No change', unchangedUnits(run), ({ label, reason }) => [label, oneLine(reason, 200)]),
    list(viewing, 'Passed over', passedOver, ({ path, reason }) => [path, reason]),
    list(viewing, 'Notices', run.notices, (notice) => [inEditorWords(notice)]),
  ]);
  return { parts, texts };
}

function header(run: RunState, end: number): Part {
  const { total, done, failed, skipped, unchanged } = progressOf(run);
  const count = (number: number, what: string): string => `${number.toLocaleString('en-US')} ${what}`;
  const putBack = countPutBack(run);
  const facts = dotted(
    count(done - unchanged - putBack, `of ${plural(total, 'unit')} done`),
    putBack > 0 && count(putBack, 'put back'),
    unchanged > 0 && count(unchanged, 'with no change'),
    failed > 0 && count(failed, 'failed'),
    skipped > 0 && count(skipped, 'skipped'),
    ...[...run.steps.values()].map((step) => describeFindings(step)),
    formatDuration(activeBetween(run, run.startedAt, end)),
    run.usage.calls > 0 && formatUsage(run.usage),
  );
  const status = part(
    `strong.status.${run.status}`,
    { role: 'status' },
    describeStatus(run),
    run.undone && ', then undone',
  );
  const started = new Date(run.startedAt).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  return part(
    'header',
    { 'data-key': 'header' },
    part('h1', {}, icon(run.status), part('span', {}, run.name)),
    part('button.secondary', { 'data-action': 'export' }, 'Export as Markdown'),
    part('p', {}, status, ` · ${facts}`),
    part(
      'p.muted',
      {},
      `${started} · ${run.workspace}${run.job.branch && !run.job.branch.isPerUnit ? `, branch ${run.job.branch.name}` : ''} · ${run.job.mode} mode · run ${run.runId}`,
    ),
  );
}

function banners(run: RunState): Part {
  const { error, approvals, gates, status, steps } = run;
  const forecast = status === 'running' ? undefined : forecastOf(run);
  const banner = (kind: string, message: string, more?: string): Part =>
    part(
      `div.banner.${kind}`,
      {},
      part('p', {}, inEditorWords(message)),
      more && part('p.muted', {}, inEditorWords(more)),
    );
  const tests = describeTestEdits(testEditsIn([...steps.values()]));
  const [asked] = status === 'running' ? approvals.values() : [];
  return part(
    'div',
    { 'data-key': 'banners' },
    error && part(`div.banner.${status}`, {}, part('p', {}, whatWentWrong(run))),
    forecast && banner('paused', describeForecast(forecast)),
    tests !== '' && part('div.banner.stopped', {}, part('p', {}, tests)),
    asked && banner('running', `${labelOf(asked)} is waiting for approval.`, describeApproval(asked).question),
    [...gates.values()].map(
      ({ provider, state, reason, detail }) =>
        state !== 'healthy' && banner('stopped', `${provider} is ${state}${reason ? `: ${reason}` : ''}`, detail),
    ),
  );
}

function filterNote(step: string): Part {
  const clear = part('button.link', { 'data-action': 'filter', 'data-key': step }, 'Show All Steps');
  return part('p.muted', {}, `Showing only ${step}. `, clear);
}

function moreNote(hidden: number): Part {
  const more = part('button.link', { 'data-action': 'more' }, 'Show More');
  return part('p.muted', {}, `${plural(hidden, 'more unit')}. Failed and repaired ones are shown first. `, more);
}

function list<T>(
  { extended }: Viewing,
  title: string,
  items: T[],
  describe: (item: T) => [text: string, remark?: string],
): Part | false {
  const most = shownOf(FIRST_LINES, extended?.get(title));
  const lines = items
    .slice(0, most)
    .map(describe)
    .map(([text, remark]) => part('li', {}, text, remark && part('span.remark', {}, remark)));
  return items.length > 0 && section(title, part('ul', {}, lines), andMore(title, items.length, most));
}
