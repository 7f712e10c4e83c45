import * as vscode from 'vscode';
import {
  formatDuration,
  formatSpend,
  formatUsage,
  type GateState,
  nextStepFor,
  plural,
  readGates,
  remedyFor,
  spentToday,
  splitModel,
  type Trouble,
} from '../../core';
import { currentSettings } from '../running/host';
import { takesKey } from '../models/keys';
import { missingKeys } from '../models/missing-keys';
import { readinessOf, type Readiness } from '../models/readiness';
import { clockTime, dotted, paragraphs } from '../words/screen-text';
import type { Uses } from '../services';
import { inEditorWords } from '../words/wording';
import type { Icon, Row } from './tree';

/** The Gate view: whether a run can start now, what today has cost, and then each provider. */
export function gateRows(darn: Uses<'secrets' | 'subscriptions' | 'redraw' | 'documents'>): () => Row[] {
  const keyless = missingKeys(darn);
  return () => {
    const settings = currentSettings();
    const { models } = settings;
    if (!vscode.workspace.isTrusted) return [UNTRUSTED];
    if (models.length === 0) return [];
    const gates = readGates(models.map(providerOf)).map((gate) =>
      keyless(gate.provider, settings) ? withoutKey(gate) : gate,
    );
    const providers = gates.map((gate) => providerRow(darn, gate, models));
    const verdict = verdictRows(darn, readinessOf(models, gates));
    // The view is low, and the providers must stay in sight.
    return verdict.length > 1 ? [...verdict, ...providers, spendingRow()] : [...verdict, spendingRow(), ...providers];
  };
}

/** What keeps a chosen model from being called, if anything does. Settings that cannot be read are reported by the view. */
export function troubleInUse(): { name: string; words: string } | undefined {
  const gates = readGates().filter(({ state, stoppedModels }) => state === 'stopped' || stoppedModels);
  try {
    const [stopped] = gates.length > 0 ? readinessOf(currentSettings().models, gates).stopped : [];
    return stopped && { name: stopped.name, words: describeTrouble(stopped.name, 'stopped', stopped) };
  } catch {
    return undefined;
  }
}

/** Each fact has a row of its own, since a description is cut off in a sidebar of the usual width. */
function verdictRows({ documents }: Uses<'documents'>, { model, waiting, stopped }: Readiness): Row[] {
  const words = paragraphs(
    ...stopped.map((trouble) => describeTrouble(trouble.name, 'stopped', trouble)),
    waiting && describeTrouble(waiting.provider, 'waiting', waiting),
    model && `A run would use ${model}.`,
  );
  const row = { key: '\0verdict', tooltip: words, open: () => documents.show('Gate', words) };
  if (waiting) {
    return [{ ...row, label: `Waiting${untilOf(waiting)}`, description: reasonOf(waiting), icon: ICONS.waiting }];
  }
  if (!model) {
    const [soonest] = stopped.toSorted((a, b) => (a.until ?? Number.MAX_VALUE) - (b.until ?? Number.MAX_VALUE));
    return [{ ...row, label: `Blocked${untilOf(soonest)}`, description: reasonOf(soonest), icon: ICONS.stopped }];
  }
  const [first] = stopped;
  if (!first) return [{ ...row, label: 'Ready', description: model, icon: ICONS.healthy }];
  const retryAt = first.retryAt ?? first.until;
  const nextTry = retryAt ? `at ${clockTime(retryAt)}` : 'by the next run';
  return [
    { ...row, label: `Using ${model}`, description: 'a fallback', icon: WARNING },
    { ...row, key: '\0why', label: `Why: ${reasonOf(first)}`, description: first.name, icon: ['info'] },
    { ...row, key: '\0when', label: `Tried again ${nextTry}`, description: first.name, icon: ['history'] },
  ];
}

function spendingRow(): Row {
  const usage = spentToday();
  return {
    key: '\0today',
    label: 'Today',
    description: usage.calls > 0 ? dotted(formatSpend(usage), plural(usage.calls, 'call')) : 'nothing spent',
    tooltip: `${formatUsage(usage)}, in all folders and from the command line. Prices are estimates.`,
    icon: ['credit-card'],
  };
}

function providerRow(darn: Uses<'documents'>, gate: GateState, models: string[]): Row {
  const { provider, state, updatedAt, stoppedModels = {} } = gate;
  const own = models.filter((model) => providerOf(model) === provider);
  const isUntried = state === 'healthy' && updatedAt === 0;
  const said = isUntried ? `${provider} has not been called yet.` : `${provider} answered at ${clockTime(updatedAt)}.`;
  const words = state === 'healthy' ? said : describeTrouble(provider, state, gate);
  const open = (): Promise<void> => darn.documents.show(`Gate for ${provider}`, words);
  const stops = Object.entries(stoppedModels).map(([name, trouble]) => stoppedModelRow(darn, provider, name, trouble));
  const children = [...stops, ...factsOf(gate).map((fact) => ({ ...fact, open }))];
  return {
    ...lookOf(gate, own),
    key: `${provider} ${state} ${stops.length > 0}`,
    label: provider,
    tooltip: paragraphs(words, own.join('\n')),
    kind: dotted('gate', isUntried ? 'untried' : state, takesKey(provider) && 'keyed'),
    provider,
    open,
    children: children.length > 0 ? () => children : undefined,
  };
}

function lookOf(gate: GateState, models: string[]): Pick<Row, 'description' | 'icon'> {
  const { state, updatedAt, stoppedModels = {} } = gate;
  if (state !== 'healthy') return { description: dotted(state, countdown(gate), reasonOf(gate)), icon: ICONS[state] };
  const names = models.map((model) => splitModel(model).name).join(', ');
  const stops = Object.keys(stoppedModels).length;
  if (stops > 0) return { description: dotted(`${plural(stops, 'model')} stopped`, names), icon: WARNING };
  if (updatedAt === 0) return { description: dotted('not called yet', names), icon: ['circle-large-outline'] };
  return { description: dotted(state, names), icon: ICONS.healthy };
}

function factsOf(gate: GateState): Row[] {
  const { state, detail = '', skipped } = gate;
  const facts: Row[] = [
    { key: 'next', label: inEditorWords(nextStepFor(gate) ?? ''), icon: ['arrow-right'] },
    { key: 'said', label: inEditorWords(detail), icon: ['quote'] },
    { key: 'units', label: skipped > 0 ? `${plural(skipped, 'unit')} skipped` : '', icon: ['debug-step-over'] },
  ];
  return facts.filter(({ label }) => label && state !== 'healthy');
}

function stoppedModelRow({ documents }: Uses<'documents'>, provider: string, name: string, trouble: Trouble): Row {
  const model = `${provider}/${name}`;
  const tooltip = describeTrouble(model, 'stopped', trouble);
  return {
    key: model,
    label: name,
    description: dotted('stopped', countdown(trouble), reasonOf(trouble)),
    tooltip,
    icon: ICONS.stopped,
    kind: dotted('gate stopped', takesKey(provider) && 'keyed'),
    provider,
    model,
    open: () => documents.show(`Gate for ${model}`, tooltip),
  };
}

function describeTrouble(name: string, state: 'waiting' | 'stopped', trouble: Trouble): string {
  const { reason, detail, until = 0, kind, nextStep } = trouble;
  const text = paragraphs(
    `${name} is ${state}${reason ? `: ${reason}` : ''}.`,
    detail && `It said: ${detail}`,
    until > Date.now() && `It should answer again at ${clockTime(until)}.`,
    state === 'waiting' ? 'Darn goes on by itself when the wait ends.' : (nextStep ?? remedyFor(kind)),
  );
  return inEditorWords(text);
}

/** A provider with no key needs no call to be known as stopped. */
function withoutKey(gate: GateState): GateState {
  return gate.state === 'healthy' && gate.updatedAt === 0
    ? { ...gate, state: 'stopped', kind: 'auth', reason: 'it has no key', nextStep: 'Run Darn: Set API Key.' }
    : gate;
}

const WARNING: Icon = ['warning', 'list.warningForeground'];
const ICONS: Record<GateState['state'], Icon> = {
  healthy: ['pass', 'testing.iconPassed'],
  waiting: ['watch', 'list.warningForeground'],
  stopped: ['error', 'testing.iconFailed'],
};

const UNTRUSTED: Row = {
  key: '\0untrusted',
  label: 'Blocked',
  description: 'the folder is not trusted',
  icon: ['workspace-untrusted'],
  open: () => vscode.commands.executeCommand('workbench.trust.manage'),
};

const providerOf = (model: string): string => splitModel(model).provider;
const reasonOf = (trouble?: Trouble): string => inEditorWords(trouble?.reason ?? '');
const untilOf = ({ until = 0 }: Trouble = {}): string => (until > Date.now() ? ` until ${clockTime(until)}` : '');

function countdown({ until = 0 }: Trouble): string | false {
  const seconds = Math.ceil((until - Date.now()) / 1000);
  return seconds > 0 && `${formatDuration(seconds * 1000)} left`;
}
