import { registerSecretsIn } from '../../base/redact';
import { namesIn } from '../../workspace/files/names';
import { learnSecretFiles } from '../../workspace/files/secret-values';
import { foldersUp, repositoryOf } from '../../workspace/search/ignore-rules';
import type { RunSpec } from '../record/events';

/** Has redaction learn each value that a run's commands can reach, and whose name or place shows it to be a secret. */
export function learnSecrets(workspace: string, { pipeline, inputs, check, setup }: RunSpec): void {
  const commands = pipeline.steps.flatMap((step) => [step.run, step.allow, step.check, step.setup]);
  const named = Object.entries({ ...process.env, ...inputs }).map(
    ([name, value]) => `${name}=${value} ${name}="${value}"`,
  );
  registerSecretsIn([commands, check, setup, named].flat(3).join('\n'));
  // Those in the folders below are learnt from the first snapshot.
  const top = repositoryOf(workspace) ?? workspace;
  for (const folder of foldersUp(workspace)) if (folder.length >= top.length) learnSecretFiles(folder, namesIn(folder));
}
