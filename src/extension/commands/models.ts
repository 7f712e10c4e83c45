import { describeFailure, endWait, readGate, readGates, remedyFor, resetGate, splitModel } from '../../core';
import { pick } from '../dialogs/menu';
import { button, keyButton, MANAGE_MODELS, notify } from '../dialogs/problems';
import { assertTrusted } from '../folders';
import { manageModels } from '../models/manage';
import { heldBy } from '../models/readiness';
import { tryModel } from '../models/trial';
import { currentSettings } from '../running/host';
import type { Uses } from '../services';
import type { Subject } from '../views/tree';
import { inEditorWords } from '../words/wording';

/** Manage Models. */
export function chooseModels(darn: Uses<'secrets' | 'lifetime'>): Promise<string[] | undefined> {
  return manageModels(darn);
}

/** Ends a wait, or sends a stopped provider one probe. */
export async function retryProvider(darn: Uses<'secrets' | 'lifetime'>, subject?: Subject): Promise<void> {
  assertTrusted();
  const { provider, model: stopped } = subject?.provider
    ? subject
    : await pickTroubled('Retry which provider or model?');
  if (!provider) return;
  if (!stopped && readGate(provider)?.state === 'waiting') return endWait(provider);
  const model = stopped ?? currentSettings().models.find((id) => splitModel(id).provider === provider);
  if (!model) {
    const reset = button('Reset', 'darn.resetProvider', { provider });
    return notify('Warning', `None of the chosen models is from ${provider}, so there is none to try.`, [reset]);
  }
  const outcome = await tryModel(darn, model);
  if (!outcome) return;
  const { failure } = outcome;
  if (!failure) return notify('Information', `${model} answers again.`, [button('Resume Run', 'darn.resumeRun')]);
  const fix = failure.kind === 'auth' && !failure.nextStep ? keyButton(provider) : MANAGE_MODELS;
  notify('Warning', inEditorWords(`${describeFailure(failure)} ${failure.nextStep ?? remedyFor(failure.kind)}`), [fix]);
}

export async function resetProvider(_darn: unknown, subject?: Subject): Promise<void> {
  const { provider } = subject?.provider ? subject : await pickTroubled('Reset which provider?');
  if (provider) resetGate(provider);
}

async function pickTroubled(placeHolder: string): Promise<Subject> {
  const choices = readGates()
    .flatMap(heldBy)
    .map(({ name, state, reason = '', ...value }) => ({
      label: name,
      description: state,
      detail: inEditorWords(reason),
      value,
    }));
  if (choices.length > 0) return (await pick(choices, placeHolder)) ?? {};
  notify('Information', 'No provider is waiting or stopped.');
  return {};
}
