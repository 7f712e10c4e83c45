import {
  didYouMean,
  endWait,
  formatDuration,
  formatUsage,
  type GateState,
  loadSettings,
  oneLine,
  plural,
  readGates,
  resetGate,
  spentToday,
  splitModel,
  SurfaceError,
} from '../../core';
import type { Outcome } from '../outcome';
import { type Line, paint, paintStatus, table } from '../style';
import type { Terminal } from '../terminal';

export function status(): Outcome {
  const gates = allGates();
  const troubles = gates.flatMap((gate) => [gate, ...stoppedModelsOf(gate)]);
  const rows = troubles.map((one) => [one.provider, paintStatus(one.state), describeGate(one)]);
  const advice = troubles.flatMap(({ provider, state, detail, nextStep }): Line[] => [
    ...(state !== 'healthy' && detail ? [paint('dim', `${provider} said: ${oneLine(detail, 300)}`)] : []),
    ...(state === 'stopped' && nextStep ? [nextStep] : []),
    ...(state === 'stopped'
      ? [`Once that is mended: darn ${provider.includes('/') ? 'models test' : 'gate retry'} ${provider}`]
      : []),
  ]);
  const today = spentToday();
  if (today.calls > 0) advice.push(paint('dim', `Today: ${formatUsage(today)}`));
  return {
    result: { gates },
    lines: gates.length > 0 ? [...table(rows), ...advice] : ['No provider has been used yet.'],
  };
}

/** Ends a wait, or sends a stopped provider or model one probe. The default is all that are not healthy. */
export async function retry(provider: string | undefined, flags: object, terminal: Terminal): Promise<Outcome> {
  const gates = chosen(provider);
  const probes = gates.flatMap((gate) => {
    const models = stoppedModelsOf(gate).map((model) => model.provider);
    if (models.length > 0) return models;
    return gate.state === 'stopped' || (provider && gate.state === 'healthy') ? modelOf(gate) : [];
  });
  for (const gate of gates) endWait(gate.provider);
  const { error } = probes.length > 0 ? await (await import('./models')).test(probes, flags, terminal) : {};
  return { ...status(), error };
}

export function reset(provider: string | undefined): Outcome {
  for (const gate of chosen(provider)) resetGate(gate.provider);
  return status();
}

export function describeGate({
  state,
  reason,
  retryAt = 0,
  until = retryAt,
  failed,
  skipped,
  updatedAt,
}: GateState): string {
  if (state === 'healthy') return updatedAt === 0 ? 'not called yet' : '';
  const wait = until > Date.now() && `try again in ${formatDuration(until - Date.now())}`;
  return [reason, wait, failed + skipped > 0 && `${plural(failed, 'call')} failed, ${plural(skipped, 'unit')} skipped`]
    .filter(Boolean)
    .join('; ');
}

/** Each as if it had a gate of its own, under `provider/model`. */
export function stoppedModelsOf({ provider, stoppedModels = {}, updatedAt }: GateState): GateState[] {
  return Object.entries(stoppedModels).map(([model, trouble]) => {
    return { ...trouble, provider: `${provider}/${model}`, state: 'stopped', failed: 0, skipped: 0, updatedAt };
  });
}

function allGates(): GateState[] {
  return readGates(loadSettings().models.map((model) => splitModel(model).provider));
}

function chosen(provider: string | undefined): GateState[] {
  const gates = allGates();
  const names = gates.map((gate) => gate.provider);
  if (provider === undefined) return gates;
  if (names.includes(provider)) return gates.filter((gate) => gate.provider === provider);
  throw new SurfaceError('not_found', `The gate knows no provider "${provider}".${didYouMean(provider, names)}`, {
    hint: '`darn gate` lists them.',
  });
}

function modelOf({ provider }: GateState): string {
  const model = loadSettings().models.find((id) => splitModel(id).provider === provider);
  if (model) return model;
  throw new SurfaceError('not_found', `No model of ${provider} is configured, so there is none to try.`, {
    hint: `Use \`darn models test ${provider}/<model>\`, or \`darn gate reset ${provider}\`.`,
  });
}
