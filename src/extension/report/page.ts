import { basename } from 'node:path';
import {
  changedFiles,
  describeApproval,
  describeChange,
  describeForecast,
  describeStatus,
  describeTotals,
  forecastOf,
  labelOf,
  oneLine,
  placeOf,
  type RunState,
  unchangedUnits,
} from '../../core';
import type { KnownRun } from '../running/history';
import { nowOf } from '../words/durations';
import { clockTime, dotted } from '../words/screen-text';
import { testEditsOf, whatWentWrong } from '../words/what-went-wrong';
import { inEditorWords } from '../words/wording';
import { drawUnits, type Texts } from './attempts';
import { drawBatches } from './batches';
import { drawGraph } from './graph';
import {
  action,
  type Child,
  icon,
  listSection,
  muted,
  type Part,
  part,
  present,
  remark,
  section,
  type Viewing,
} from './parts';
import { drawTickets } from './tickets';
import { drawTimeline } from './timeline';
import { chooseUnits, metFailure } from './units';
import { drawVerdict } from './verdict';

export interface Page {
  parts: Part[];
  texts: Texts;
}

/** The whole report. Its size grows with what the reader asks for, not with the run's. */
export function drawReport(run: KnownRun, viewing: Viewing, now: number): Page {
  const { shown, more } = chooseUnits(run, viewing);
  const troubled = shown.filter(({ unit }) => metFailure(unit));
  const others = shown.filter(({ unit }) => !metFailure(unit) && unit.attempts.some(({ transcript }) => transcript));
  const passedOver = [...run.steps.values()].flatMap((step) => step.passedOver);
  const { step } = viewing;
  const texts: Texts = new Map();
  const parts = present([
    header(run),
    banners(run),
    drawTickets(run),
    drawVerdict(run, viewing),
    section(
      'Steps',
      drawGraph(run, viewing),
      !!step && muted(`Showing only ${step}. `, action('filter', step, 'Show All Steps')),
    ),
    drawBatches(run, viewing),
    shown.length > 0 && section('Timeline', drawTimeline(run, shown, nowOf(run, now)), more),
    troubled.length > 0 && section('Failures and repairs', drawUnits(run, troubled, texts)),
    others.length > 0 && section('Conversations', drawUnits(run, others, texts)),
    listSection(viewing, 'Lessons given', [...run.lessons.values()], String),
    listSection(viewing, 'Changed files', changedFiles(run), (file) => [file.path, remark(describeChange(file))]),
    listSection(viewing, 'No change', unchangedUnits(run), ({ label, reason }) => [
      label,
      remark(oneLine(reason, 200)),
    ]),
    listSection(viewing, 'Passed over', passedOver, ({ path, reason }) => [path, remark(reason)]),
    listSection(viewing, 'Notices', run.notices, inEditorWords),
  ]);
  return { parts, texts };
}

function header(run: RunState): Part {
  const { name, status, undone, startedAt, workspace, job, runId } = run;
  const state = part(`strong.status.${status}`, { role: 'status' }, describeStatus(run), undone && ', then undone');
  return part(
    'header',
    { 'data-key': 'header' },
    part('h1', {}, icon(status), part('span', {}, name)),
    part('button.secondary', { 'data-action': 'export' }, 'Export as Markdown'),
    part('p', {}, state, ` · ${describeTotals(run)}`),
    muted(
      dotted(clockTime(startedAt), basename(workspace), job.branch && placeOf(run), `${job.mode} mode`, `run ${runId}`),
    ),
  );
}

function banners(run: RunState): Part {
  const { approvals, gates, status } = run;
  const forecast = status !== 'running' && forecastOf(run);
  const [asked] = status === 'running' ? approvals.values() : [];
  const banner = (kind: string, message?: string | false, more?: string): Child =>
    !!message && part(`div.banner.${kind}`, {}, part('p', {}, message), more && muted(inEditorWords(more)));
  return part(
    'div',
    { 'data-key': 'banners' },
    banner(status, whatWentWrong(run)),
    banner('paused', forecast && describeForecast(forecast)),
    banner('stopped', testEditsOf(run)),
    asked && banner('running', `${labelOf(asked)} is waiting for approval.`, describeApproval(asked).question),
    [...gates.values()].map(({ provider, state, reason, detail }) =>
      banner(
        'stopped',
        state !== 'healthy' && inEditorWords(`${provider} is ${state}${reason ? `: ${reason}` : ''}`),
        detail,
      ),
    ),
  );
}
