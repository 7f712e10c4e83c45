import { join } from 'node:path';
import { registerSecretsIn } from '../../base/redact';
import { isSecretPath } from '../../base/secret-files';
import { entriesOf, textOrNothing } from '../../workspace/files/disk';
import type { RunSpec } from '../record/events';

/** Has redaction learn each value that a run's commands can reach, and whose name or place shows it to be a secret. */
export function learnSecrets(workspace: string, { pipeline, inputs, check, setup }: RunSpec): void {
  const commands = pipeline.steps.flatMap((step) => [step.run, step.allow, step.check, step.setup]);
  const named = Object.entries({ ...process.env, ...inputs }).map(
    ([name, value]) => `${name}=${value} ${name}="${value}"`,
  );
  const files = entriesOf(workspace).filter(({ name }) => /env|vars/i.test(name) && isSecretPath(name));
  const texts = files.map(({ name }) => textOrNothing(join(workspace, name)));
  registerSecretsIn([commands, check, setup, named, texts].flat(3).join('\n'));
}
