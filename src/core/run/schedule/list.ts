import { SurfaceError } from '../../base/errors';
import { invalid } from '../../base/invalid';
import type { Result } from '../../base/results';
import type { Deadline } from '../../base/time';
import { findingsCommandsOf, type ListSource, listSourceOf } from '../../pipeline/pipeline';
import { renderCommand } from '../../pipeline/template';
import { isProgramMissing } from '../../workspace/shell/guarded-shell';
import type { Listing, RunStep } from '../record/events';
import { keepItems } from '../record/items';
import { listFiles, listItems } from '../request/list-units';
import type { Run } from '../run';
import { shellFor } from '../unit/work/shell';
import { valuesOf } from './values';

/** These say with exit code 1 that nothing matched, which is how a migration ends. */
const ENDS_IN_A_SEARCH = /(?:^|\|)\s*(?:git\s+grep|[ef]?grep|rg|ag|ack|findstr)\s(?:[^|;&'"\n]|'[^']*'|"[^"]*")*$/;

/** Finds a step's units: the files of its globs, or the lines of its list. A list of none is told to the user. */
export async function listUnits(run: Run, step: RunStep): Promise<Listing> {
  const listing = await findUnits(run, step);
  const { shard } = run.log.state.job;
  const empty =
    findingsCommandsOf(step).length > 0
      ? 'its check lists no findings in a file that it may change'
      : 'its list is empty';
  const why = shard ? `shard ${shard.index} of ${shard.count} got none of its list` : empty;
  if (listing.units.length === 0) run.log.notice(`Step "${step.id}" had nothing to do: ${why}.`);
  return listing;
}

async function findUnits(run: Run, step: RunStep): Promise<Listing> {
  const { state, blobs } = run.log;
  const source = state.job.files ? undefined : listSourceOf(step);
  const findings = source && 'findings' in source ? await run.findings.list(step) : [];
  const lines = state.job.items?.[step.id] ?? (source && (await linesOf(run, step, source, findings)));
  if (!lines) return listFiles(run.root, state.job, step);
  const { items, passedOver } = await listItems(run.root, state.job, step, lines);
  for (const { kind, file = '' } of findings) {
    const item = items.get(file);
    if (item && kind === 'test') item.hasFailingTests = true;
  }
  const noun = [...items.values()].every(({ file }) => file) ? undefined : 'item';
  return { units: [...items.keys()], passedOver, items: keepItems(blobs, items), noun };
}

async function linesOf(run: Run, step: RunStep, source: ListSource, findings: Result[]): Promise<string[]> {
  if ('findings' in source) return findings.flatMap(({ file }) => file ?? []);
  const split = (bytes: Buffer): string[] => new TextDecoder().decode(bytes).split(/\r?\n/);
  if ('tickets' in source) throw invalid('A backlog is read when its run starts.', 'Start a new run.');
  if ('run' in source) return split(await outputOf(run, step, source.run));
  const from = run.log.state.steps.get(source.step);
  if (from?.status !== 'done') {
    const message = `The list of step "${step.id}" comes from "${source.step}", which did not finish.`;
    throw new SurfaceError('run_failed', message, { hint: 'Resuming tries that step again.' });
  }
  const lines = [...from.units.values()].flatMap(({ data, output = '' }) =>
    split(data ? run.log.blobs.get(data) : Buffer.from(output)),
  );
  // A model puts a list in a code block.
  return from.step.agent ? lines.filter((line) => !line.startsWith('```')) : lines;
}

async function outputOf(run: Run, step: RunStep, template: string): Promise<Buffer> {
  const { log, checkouts } = run;
  const checkout = checkouts.inPlace({ step: step.id, unit: '' }, 'shared');
  await checkout.enter(log.signal);
  const shell = shellFor(run, step, checkout);
  const list = async ({ signal }: Deadline): Promise<Buffer> => {
    const result = await shell.run(renderCommand(template, valuesOf(log)), signal, { keepsStdout: true });
    const foundNothing = result.exitCode === 1 && !result.output.trim() && ENDS_IN_A_SEARCH.test(template.trim());
    const failure = foundNothing ? undefined : shell.failureOf(result, signal);
    // A pipe or an `|| true` may hide why a list is empty.
    const said = failure?.detail ?? (result.stdout?.toString().trim() ? '' : shell.shown(result.output));
    if (said) log.notice(`The command that makes the list of step "${step.id}" printed:\n${said}`);
    if (!failure && result.stdout) return unquoted(result.stdout);
    const message = `The list of step "${step.id}" could not be made. ${failure?.message ?? 'It is over 256 MiB.'}`;
    const hint = 'Try the command by itself. If it is a linter that fails because it has findings, add `|| true`.';
    throw new SurfaceError(isProgramMissing(result) ? 'dependency_missing' : 'run_failed', message, { hint });
  };
  return log.inTime(step, list).finally(() => checkout.close());
}

/** Git prints a name with an accent as `"caf\303\251.ts"`. No line of JSON has such escapes. */
function unquoted(output: Buffer): Buffer {
  const toByte = (_: string, octal: string): string => String.fromCharCode(parseInt(octal, 8));
  const text = output
    .toString('latin1')
    .replace(/^"([^"\\\n]*(?:\\[23][0-7]{2}[^"\\\n]*)+)"(?=\r?$)/gm, (_, name: string) =>
      name.replace(/\\(\d{3})/g, toByte),
    );
  return Buffer.from(text, 'latin1');
}
