import * as z from 'zod';
import { fields, filledText, jsonSchemaOf, listOf, optional } from '../base/shape';
import { ISOLATIONS } from '../base/settings';
import { EXPECTATIONS } from '../base/verdict';
import { AGENTS } from './pipeline';

export const MAX_STEPS = 1000;
const MAX_CONCURRENCY = 256;

const identifier = z
  .string()
  .regex(/^[\p{L}\p{N}_-]{1,100}$/u, 'must be up to 100 letters, digits, dashes and underscores');
const texts = listOf(filledText);

const list = fields(
  optional({
    run: filledText.describe('A command that prints a line for each item.'),
    step: identifier.describe('An earlier step whose output has a line for each item.'),
    findings: filledText.describe(
      'A check. Each file with findings or failing tests is a unit, which must mend them and add none.',
    ),
    tickets: filledText.describe(
      'The path of a Markdown list, a folder of task files, or JSON. Each ticket gets a branch.',
    ),
  }),
  { command: 'Did you mean "run"?' },
);

const step = fields(
  {
    id: identifier.describe('The name by which "needs" and {{steps.<id>.output}} refer to this step.'),
    ...optional({
      needs: texts.describe('Steps that must finish first. Steps that do not need each other run at the same time.'),
      agent: z
        .enum(AGENTS)
        .describe(
          'ask: one answer, no tools. writer: edits files and runs commands. reviewer: reads and gives a verdict. planner: reads and adds steps to the run.',
        ),
      prompt: filledText.describe(
        "The agent's task. It may use {{inputs.<name>}}, {{file.path}}, {{file.text}}, {{item}} and {{steps.<id>.output}}.",
      ),
      run: filledText.describe('A shell command, in place of an agent. Each {{value}} in it is one literal word.'),
      forEach: z
        .union([texts, list], {
          error: 'must be globs, { run: COMMAND }, { step: ID }, { findings: COMMAND } or { tickets: PATH }',
        })
        .describe(
          'Globs: the step runs once for each file that they match and .gitignore does not hide. Or { run: COMMAND } or { step: ID }: it runs once for each line of that output. Or { findings: COMMAND }: once for each file that fails that check.',
        ),
      concurrency: z
        .int()
        .min(1)
        .max(MAX_CONCURRENCY)
        .describe(
          'How many files of a forEach are worked on at once. Default: 4, or 1 for a writer, since checks may share a port or a database.',
        ),
      check: texts.describe(
        'A command whose results decide whether the work is good, or a list to run in order, the cheap ones first. "auto" is the project\'s test command.',
      ),
      setup: filledText.describe(
        'The command that installs dependencies when a manifest or a lock file has changed. The default follows the lock file.',
      ),
      expect: z
        .enum(EXPECTATIONS)
        .describe('pass: the check must pass. no-worse: what failed before the work may go on failing. Default: pass.'),
      recheck: z
        .boolean()
        .describe(
          'false if the check need hold only when this step ends. By default it must still pass when the run ends.',
        ),
      prove: z.boolean().describe('Fail unless a test or finding failed before the work and passes after it.'),
      report: filledText.describe(
        'A path or glob of the JUnit XML or SARIF files that the last command of the check writes.',
      ),
      isolation: z
        .enum(ISOLATIONS)
        .describe(
          'Where a writer works. auto: in a copy, unless it is alone and has only tools. copy: always in a copy. none: never.',
        ),
      sandbox: z
        .boolean()
        .describe('Run its commands and checks where they can write only to the checkout, and read no secret.'),
      network: z.boolean().describe('Let commands in the sandbox reach the network.'),
      checkFirst: z
        .boolean()
        .describe(
          'Run the check before the agent. A pass means that there is nothing to do; a failure is shown to the agent.',
        ),
      byFile: filledText.describe(
        'With checkFirst: if the work fails and the failures lie in several files, each gets this prompt.',
      ),
      format: filledText.describe(
        "A formatter, run on a writer's work before the check. Only the files that it wrote are formatted.",
      ),
      saveAs: filledText.describe(
        "A file in the workspace that receives the step's output. It is overwritten, undoably.",
      ),
      models: texts.describe(
        'Models for this step, each as provider/model. The first is used; the rest are fallbacks.',
      ),
      allow: texts.describe('Prefixes of the commands that the agent may run, such as "npx eslint".'),
      protect: texts.describe(
        'Globs of files that the agent may not change. Default with a check: the tests and what defines the check.',
      ),
      only: texts.describe('Globs of the files that the agent may change. They may use {{file.path}}.'),
      testEdits: z
        .enum(['refuse', 'review'])
        .describe('review lets the agent change existing tests, and lists them in the result. Default: refuse.'),
      schema: z.record(z.string(), z.unknown()).describe('A JSON Schema that the answer must meet.'),
      timeoutMs: z
        .int()
        .positive()
        .describe('The time limit of one attempt, in milliseconds. Default: 600000 (10 minutes).'),
      maxRepairs: z
        .int()
        .min(0)
        .describe(
          'Repairs allowed for each unit. Default: the maxRepairs setting. 0 suits a command that must not run twice.',
        ),
      optional: z.boolean().describe('If true, a failure of this step blocks no other step and does not fail the run.'),
    }),
  },
  {
    name: 'Did you mean "id"?',
    dependsOn: 'Did you mean "needs"?',
    command: 'Did you mean "run"?',
    output: 'Did you mean "saveAs"?',
    files: 'Did you mean "forEach"?',
    retries: 'Did you mean "maxRepairs"?',
  },
);

const input = fields({
  description: z.string().optional().describe('What to enter, shown when the input is asked for.'),
  default: z.string().optional().describe('The value when none is given. An input with no default is required.'),
});

/** The shape of a pipeline. What its parts must mean together is in `rules.ts`. */
export const pipelineSchema = fields({
  $schema: z.string().optional().describe('The JSON Schema that an editor checks this file against. Darn ignores it.'),
  name: filledText.optional().describe("The name shown in lists. Default: the file's name."),
  description: z.string().optional().describe('What the pipeline does, in a sentence.'),
  inputs: z
    .record(
      identifier,
      z.preprocess((value) => value ?? {}, input),
    )
    .optional()
    .describe('Values given when a run starts, used as {{inputs.<name>}}.'),
  steps: z.array(step).min(1).describe('The work. Each step has either "agent" and "prompt", or "run".'),
});

/** For an editor's completion and hover. */
export function pipelineJsonSchema(): Record<string, unknown> {
  const schema = jsonSchemaOf(pipelineSchema, 'steps', (part, path) => {
    if (path.at(-1) === 'default') Object.assign(part, { type: ['string', 'number', 'boolean'] });
    if (part.properties?.default) Object.assign(part, { type: ['object', 'null'] });
  });
  return { ...schema, title: 'Darn pipeline' };
}
