import { realpathSync } from 'node:fs';
import type { SurfaceError } from '../../base/errors';
import { invalid } from '../../base/invalid';
import { jsonOf } from '../../base/json';
import { redact } from '../../base/redact';
import { oneLine, plural } from '../../base/text';
import { pacer } from '../../base/time';
import { findingsCommandsOf, templatesOf, ticketsPathOf } from '../../pipeline/pipeline';
import { inputValues, renderText, valuesUsed } from '../../pipeline/template';
import { hashOf } from '../../workspace/checkout/blobs';
import { expandFiles } from '../../workspace/search/expand';
import { fileNamedBy } from '../../workspace/search/named-file';
import type { Listing, PassedOver, RunSpec, RunStep } from '../record/events';
import { fieldOf, type Item } from '../record/items';

const MAX_ITEMS = 100_000;
const MAX_LINE_CHARS = 2 ** 20;
const NAME_CHARS = 100;

/** The units of a step with globs: its files, or its shard of them. A plain step is a fan-out of one, with no name. */
export async function listFiles(root: string, job: RunSpec, { forEach }: RunStep): Promise<Listing> {
  if (!forEach) return { units: [''], passedOver: [] };
  const own = Array.isArray(forEach) ? forEach.map((glob) => renderText(glob, inputValues(job.inputs))) : [];
  const { files, passedOver } = await expandFiles(root, job.files ?? own);
  return { units: shareOf(files, job), passedOver };
}

/** One item for each distinct line that is not blank, by its unit's name. Throws if a line lacks what the step needs. */
export async function listItems(
  root: string,
  job: RunSpec,
  step: RunStep,
  lines: string[],
): Promise<{ items: Map<string, Item>; passedOver: PassedOver[] }> {
  const distinct = [...new Set(lines)].filter((line) => line.trim());
  if (distinct.length > MAX_ITEMS) throw bad(step, `has ${plural(distinct.length, 'line')}; the limit is 100,000`);
  const used = [...new Set(templatesOf(step).flatMap(valuesUsed))];
  const fields = used.filter((name) => name.startsWith('item.'));
  const needsFile = used.some((name) => name.startsWith('file.')) || findingsCommandsOf(step).length > 0;
  const items = new Map<string, Item>();
  const passedOver = [] as PassedOver[];
  const realRoot = realpathSync.native(root);
  const pause = pacer();
  for (const line of distinct) {
    const fault = faultOf(line, fields);
    if (fault) throw bad(step, `cannot be used: line ${lines.indexOf(line) + 1} ${fault}`);
    const { file, reason } = fileNamedBy(realRoot, line);
    const name = file ?? nameOf((ticketsPathOf(step) && fieldOf(line, 'item.name')) || line);
    if (needsFile && reason) passedOver.push({ path: nameOf(line), reason });
    else if (!items.has(name)) items.set(name, { line, file });
    await pause();
  }
  if (items.size === 0 && passedOver[0]) {
    const { path, reason } = passedOver[0];
    throw bad(
      step,
      `has no line that is a file it can use. The first is ${path} (${reason})`,
      'Use {{item}} for a line that is no file.',
    );
  }
  assertSavedApart(job, step, items);
  // A command need not print in the same order on each machine.
  const own = new Set(shareOf([...items.keys()].sort(), job));
  return { items: new Map([...items].filter(([name]) => own.has(name))), passedOver };
}

function shareOf(names: string[], { shard }: RunSpec): string[] {
  return shard ? names.filter((_, index) => index % shard.count === shard.index - 1) : names;
}

function faultOf(line: string, fields: string[]): string | undefined {
  if (line.length > MAX_LINE_CHARS) return 'is over 1 MiB';
  if (line.includes('\0')) return 'holds a NUL character; print one item a line';
  if (fields.length > 0 && jsonOf(line) === undefined) return `is not JSON, which {{${fields[0]}}} needs`;
  const missing = fields.find((name) => fieldOf(line, name) === undefined);
  return missing && `has no field for {{${missing}}}`;
}

/** A unit's name is shown and journalled, so it is short, on one line and holds no secret. */
function nameOf(line: string): string {
  const name = oneLine(redact(line.slice(0, 10 * NAME_CHARS)).replace(/\p{Cc}/gu, ' '), NAME_CHARS);
  return name === line ? name : `${name} #${hashOf(line).slice(0, 8)}`;
}

/** Two lines of JSON may well have the same value in one field. */
function assertSavedApart({ inputs }: RunSpec, step: RunStep, items: Map<string, Item>): void {
  const { saveAs = '' } = step;
  const names = valuesUsed(saveAs);
  if (!saveAs || names.some((name) => name === 'item' || name.startsWith('file.'))) return;
  const pathOf = ({ line }: Item): string =>
    renderText(saveAs, (name) => (name.startsWith('item.') ? (fieldOf(line, name) ?? '') : inputValues(inputs)(name)));
  if (new Set([...items.values()].map(pathOf)).size < items.size) {
    throw bad(step, 'has two lines whose answers would be saved to one path', 'Put a field that differs in saveAs.');
  }
}

function bad({ id }: RunStep, what: string, hint = 'Have it print one item a line, and nothing else.'): SurfaceError {
  return invalid(`The list of step "${id}" ${what}.`, hint);
}
