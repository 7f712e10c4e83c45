// Darn beside other agents on a public set of bugs. See docs/evaluation.md.
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { makeFolder, removeFolders } from '../../support/folders';
import { keptResults } from '../figures';
import { type Arm, ARMS } from './agents';
import { attempt, attemptVerified, type Terms } from './attempt';
import { type Result, summarise } from './summary';
import { contradicted, readTasks, type Task } from './tasks';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    url: { type: 'string' },
    model: { type: 'string' },
    context: { type: 'string', default: '32768' },
    /** JSON whose fields are set in every request. */
    request: { type: 'string', default: '{}' },
    /** The limits of one agent on one task. */
    calls: { type: 'string', default: '20' },
    minutes: { type: 'string', default: '20' },
    /** Runs the tuning half in place of the reported one. */
    tune: { type: 'boolean' },
    /** Makes each task's tests contradict each other. */
    contradict: { type: 'boolean' },
    only: { type: 'string', default: '' },
    arm: { type: 'string', multiple: true, default: ARMS },
    /** A folder that keeps results and transcripts, so that a stopped evaluation goes on from there. */
    keep: { type: 'string' },
  },
});

async function main() {
  const [[, folder], { url, model }] = [positionals, options];
  if (!folder || !url || !model) throw new Error('Usage: npm run eval -- quixbugs FOLDER --url URL/v1 --model NAME');
  const unknown = options.arm.find((arm) => !ARMS.includes(arm as Arm));
  if (unknown) throw new Error(`There is no arm "${unknown}". The arms: ${ARMS.join(', ')}.`);
  const terms: Terms = {
    url: url.replace(/\/$/, ''),
    key: process.env.EVAL_API_KEY,
    model,
    contextTokens: Number(options.context),
    fields: JSON.parse(options.request),
    maxCalls: Number(options.calls),
    minutes: Number(options.minutes),
    // Some of the bugs loop for ever.
    check: 'python3 -m pytest -q -x --tb=short --timeout 5',
  };
  delete process.env.EVAL_API_KEY;
  // A cached program could outlive an edit made within the same second.
  process.env.PYTHONDONTWRITEBYTECODE = '1';

  const isWanted = ({ id, part }: Task) =>
    part === (options.tune ? 'tune' : 'report') && new RegExp(options.only).test(id);
  const tasks = readTasks(folder)
    .filter(isWanted)
    .map((task) => (options.contradict ? contradicted(task) : task));
  const root = resolve(options.keep ?? makeFolder());
  const { results, measure } = keptResults<Result>(root, model);
  const carryOut = (task: Task, arm: Arm) => {
    const record = join(root, arm, task.id);
    if (arm !== 'aider-verified') return attempt(task, arm, terms, record);
    const alone = results.find((result) => result.id === task.id && result.arm === 'aider-plain');
    if (!alone) throw new Error('The arm aider-verified goes on from aider-plain, so name that first.');
    return attemptVerified(task, alone, terms, record);
  };
  for (const task of tasks)
    for (const arm of options.arm as Arm[]) await measure(task.id, arm, () => carryOut(task, arm));
  console.log(
    summarise(results.filter(({ id, arm }) => options.arm.includes(arm) && tasks.some((task) => task.id === id))),
  );
}

main()
  .catch((error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  })
  .finally(removeFolders);
