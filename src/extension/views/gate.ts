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
} from '../../core';
import { takesKey } from '../models/keys';
import { missingKeys } from '../models/missing-keys';
import { type Held, heldBy, type Readiness, readinessOf } from '../models/readiness';
import { currentSettings } from '../running/host';
import type { Uses } from '../services';
import { clockTime, dotted, paragraphs } from '../words/screen-text';
import { inEditorWords } from '../words/wording';
import { ICONS } from './icons';
import { type Icon, type Row, showing } from './tree';

/** The Gate view: whether a run can start now, what today has cost, and then each provider. */
export function gateRows(darn: Uses<'secrets'>): () => Row[] {
  const isKeyless = missingKeys(darn);
  return () => {
    if (!vscode.workspace.isTrusted) return [UNTRUSTED];
    const settings = currentSettings();
    const { models } = settings;
    if (models.length === 0) return [];
    const gates = readGates(models.map(providerOf)).map((gate) =>
      isKeyless(gate.provider, settings) ? withoutKey(gate) : gate,
    );
    const providers = gates.map((gate) => providerRow(gate, models));
    const verdict = verdictRows(readinessOf(models, gates));
    // The view is low, and the providers must stay in sight.
    return verdict.length > 1 ? [...verdict, ...providers, spendingRow()] : [...verdict, spendingRow(), ...providers];
  };
}

/** What keeps a chosen model from being called, if anything does. Settings that cannot be read are reported by the view. */
export function troubleInUse(): Held | undefined {
  const gates = readGates().filter((gate) => heldBy(gate).length > 0);
  try {
    return gates.length > 0 ? readinessOf(currentSettings().models, gates).stopped[0] : undefined;
  } catch {
    return undefined;
  }
}

export function describeTrouble({ name, state, reason, detail, until = 0, kind, nextStep }: Held): string {
  const text = paragraphs(
    `${name} is ${state}${reason ? `: ${reason}` : ''}.`,
    detail && `It said: ${detail}`,
    until > Date.now() && `It should answer again at ${clockTime(until)}.`,
    state === 'waiting' ? 'Darn goes on by itself when the wait ends.' : (nextStep ?? remedyFor(kind)),
  );
  return inEditorWords(text);
}

/** Each fact has a row of its own, since a description is cut off in a sidebar of the usual width. */
function verdictRows({ model, waiting, stopped }: Readiness): Row[] {
  const tooltip = paragraphs(
    ...stopped.map(describeTrouble),
    waiting && describeTrouble(waiting),
    model && `A run would use ${model}.`,
  );
  const fact = (key: string, label: string, description: string, icon: Icon): Row => ({
    key: `\0${key}`,
    label,
    description,
    icon,
    tooltip,
    open: showing('Gate', tooltip),
  });
  const [first] = stopped;
  if (waiting) return [fact('state', `Waiting${untilOf(waiting)}`, reasonOf(waiting), WAITING)];
  if (!first) return [fact('state', 'Ready', model ?? '', ICONS.done)];
  if (!model) {
    const soonest = stopped.reduce((a, b) => ((b.until ?? Infinity) < (a.until ?? Infinity) ? b : a));
    return [fact('state', `Blocked${untilOf(soonest)}`, reasonOf(soonest), ICONS.failed)];
  }
  const retryAt = first.retryAt ?? first.until;
  return [
    fact('state', `Using ${model}`, 'a fallback', ICONS.stopped),
    fact('why', `Why: ${reasonOf(first)}`, first.name, ['info']),
    fact('when', `Tried again ${retryAt ? `at ${clockTime(retryAt)}` : 'by the next run'}`, first.name, ['history']),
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

/** Beneath a provider are its stopped models and, if it is in trouble itself, the next step. */
function providerRow(gate: GateState, models: string[]): Row {
  const { provider, state, updatedAt, skipped } = gate;
  const troubles = heldBy(gate).map(troubleRow);
  if (state !== 'healthy') {
    const [own, ...stops] = troubles as [Row, ...Row[]];
    const facts: Row[] = [
      { key: 'next', label: inEditorWords(nextStepFor(gate) ?? ''), icon: ['arrow-right'], open: own.open },
      { key: 'units', label: skipped > 0 ? `${plural(skipped, 'unit')} skipped` : '', icon: ICONS.skipped },
    ];
    return { ...own, children: () => [...stops, ...facts.filter(({ label }) => label)] };
  }
  const names = models
    .filter((model) => providerOf(model) === provider)
    .map((model) => splitModel(model).name)
    .join(', ');
  const row = { key: provider, label: provider, kind: dotted('gate', takesKey(provider) && 'keyed'), provider };
  if (troubles.length > 0) {
    const description = dotted(`${plural(troubles.length, 'model')} stopped`, names);
    return { ...row, description, icon: ICONS.stopped, children: () => troubles };
  }
  if (updatedAt === 0) return { ...row, description: dotted('not called yet', names), icon: ICONS.pending };
  return { ...row, description: dotted(state, names), icon: ICONS.done };
}

function troubleRow(trouble: Held): Row {
  const { name, state, provider, model, until = 0 } = trouble;
  const seconds = Math.ceil((until - Date.now()) / 1000);
  const tooltip = describeTrouble(trouble);
  return {
    key: `${name} ${state}`,
    label: model ? splitModel(model).name : name,
    description: dotted(state, seconds > 0 && `${formatDuration(seconds * 1000)} left`, reasonOf(trouble)),
    tooltip,
    icon: state === 'waiting' ? WAITING : ICONS.failed,
    kind: dotted('gate', state, takesKey(provider) && 'keyed'),
    provider,
    model,
    open: showing(`Gate for ${name}`, tooltip),
  };
}

/** A provider with no key needs no call to be known as stopped. */
function withoutKey(gate: GateState): GateState {
  return gate.state === 'healthy' && gate.updatedAt === 0
    ? { ...gate, state: 'stopped', kind: 'auth', reason: 'it has no key', nextStep: 'Run Darn: Set API Key.' }
    : gate;
}

const WAITING: Icon = ['watch', 'list.warningForeground'];

const UNTRUSTED: Row = {
  key: '\0untrusted',
  label: 'Blocked',
  description: 'the folder is not trusted',
  icon: ['workspace-untrusted'],
  open: () => vscode.commands.executeCommand('workbench.trust.manage'),
};

const providerOf = (model: string): string => splitModel(model).provider;
const reasonOf = ({ reason = '' }: Held): string => inEditorWords(reason);
const untilOf = ({ until = 0 }: Held): string => (until > Date.now() ? ` until ${clockTime(until)}` : '');
