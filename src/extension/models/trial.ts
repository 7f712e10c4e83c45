import { describeFailure, type Failure, splitModel, testModel } from '../../core';
import { askModal } from '../dialogs/problems';
import { withProgress } from '../dialogs/progress';
import { hostFor } from '../running/host';
import type { Uses } from '../services';
import { paragraphs } from '../words/screen-text';
import { inEditorWords } from '../words/wording';
import { setApiKey, takesKey } from './keys';

/** Sends a model one short request. Resolves to nothing if the user cancels it. */
export function tryModel(
  darn: Uses<'secrets' | 'lifetime'>,
  model: string,
): Promise<{ failure?: Failure } | undefined> {
  return withProgress(darn, `Testing ${model}`, async (signal) => ({
    failure: await testModel(model, { ...hostFor(darn), signal }),
  }));
}

/** Tries a model until it answers, taking a new key where that is the trouble. `anyway` titles a button that accepts it as it is. */
export async function passesTrial(
  darn: Uses<'secrets' | 'lifetime'>,
  model: string,
  anyway?: string,
): Promise<boolean> {
  const { provider } = splitModel(model);
  for (;;) {
    const outcome = await tryModel(darn, model);
    if (!outcome?.failure) return outcome !== undefined;
    const { failure } = outcome;
    const mend = failure.kind === 'auth' && !failure.nextStep && takesKey(provider) ? 'Set API Key' : 'Try Again';
    const detail = inEditorWords(paragraphs(describeFailure(failure), failure.nextStep));
    const choice = await askModal('Warning', `${model} did not answer.`, detail, mend, anyway);
    if (choice !== mend) return choice !== undefined;
    if (mend === 'Set API Key' && !(await setApiKey(darn, { provider }))) return false;
  }
}
