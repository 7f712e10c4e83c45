import assert from 'node:assert/strict';
import { Validator } from '@cfworker/json-schema';
import fc from 'fast-check';
import { parse } from 'yaml';
import { parsePipeline, parsePipelineValue } from '../../../src/core/pipeline/parse';
import type { PipelineDefinition } from '../../../src/core/pipeline/pipeline';
import { pipelineJsonSchema } from '../../../src/core/pipeline/schema';

const CLEAN = `name: Notes
inputs:
  version: { default: 1.10 }
  topic:
steps:
  - id: 1
    run: npm test
  - id: write
    needs: 1
    agent: ask
    forEach: src/**/*.ts
    prompt: |
      Explain {{file.path}} for {{ inputs.topic }}.
      {{steps.1.output}}
    saveAs: notes/{{file.path}}.md
    check:
`;

const PARSED = {
  name: 'Notes',
  inputs: { version: { default: '1.10' }, topic: {} },
  steps: [
    { id: '1', needs: [], run: 'npm test' },
    {
      id: 'write',
      needs: ['1'],
      agent: 'ask',
      forEach: ['src/**/*.ts'],
      prompt: 'Explain {{file.path}} for {{ inputs.topic }}.\n{{steps.1.output}}\n',
      saveAs: 'notes/{{file.path}}.md',
    },
  ],
};

/** A file whose one step, on line 2, has these lines from line 3 on. */
const step = (...lines: string[]) => `steps:\n  - id: a\n${lines.map((line) => `    ${line}\n`).join('')}`;
const ask = (...lines: string[]) => step('agent: ask', 'prompt: Hi', ...lines);

describe('parsePipeline', () => {
  const json = JSON.stringify(PARSED, null, '\t');
  const forms = {
    clean: CLEAN,
    'a BOM and CRLF': `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`,
    'comments and document marks': `# About\n---\n${CLEAN}\n# End\n---\n`,
    'CR alone': CLEAN.replaceAll('\n', '\r'),
    JSON: json,
    'JSON with comments and trailing commas': `// About\n${json.replace(/\n}$/, ', /* end */\n}')}`,
  };
  for (const [name, text] of Object.entries(forms)) {
    it(`reads ${name}`, () => assert.deepEqual(parsePipeline(text), { pipeline: PARSED, problems: [] }));
  }

  it('shares options through anchors, and falls back on the given name', () => {
    const { pipeline } = parsePipeline('steps:\n  - &a { id: a, run: x }\n  - { <<: *a, id: b }', 'file');
    assert.deepEqual([pipeline?.name, pipeline?.steps[1]], ['file', { id: 'b', run: 'x', needs: [] }]);
  });

  const mistakes: [string, number, RegExp][] = [
    ['', 1, /needs "steps:"/],
    ['name: x', 1, /"steps" is missing/],
    [`name:\u00A0x\n${ask()}`, 1, /no-break space/],
    ['{ "name": "x"\n"steps": [] }', 2, /Missing , between/],
    ['steps: []', 1, /"steps" must not be empty/],
    ['steps:\n  - npm test', 2, /Each item of "steps" must be a set of keys/],
    ['steps:\n  - run: x', 2, /"id" is missing/],
    ['steps:\n\t- id: a', 2, /tab. Use spaces/],
    [`${ask()}---\n${ask()}`, 5, /one document/],
    [`inputs:\n  a: x\n${ask()}`, 2, /"a" must be .*default/],
    [`inputs:\n  a b: {}\n${ask()}`, 2, /letters, digits/],
    [ask('prompt: Again'), 5, /"prompt" is set twice/],
    [ask('foreach: a'), 5, /Did you mean "forEach"/],
    [ask('depends_on: a'), 5, /Did you mean "needs"/],
    [ask('__proto__: {}'), 5, /Unknown key "__proto__"/],
    [ask('constructor: 1'), 5, /Unknown key "constructor"/],
    [ask('timeoutMs: 5m'), 5, /a number, without quotes or a unit/],
    [ask('maxRepairs: -1'), 5, /at least 0/],
    [ask('optional: yes'), 5, /true or false/],
    [ask('check: true'), 5, /put it in quotes/],
    [ask('check: ! grep x y'), 5, /starts with ! must be in quotes/],
    [ask('needs: [nowhere]'), 5, /"nowhere", which is not a step/],
    [ask('needs: a'), 5, /cycle: a → a/],
    [ask('run: x'), 5, /both "agent" and "run"/],
    [ask('allow: npm'), 5, /runs no commands/],
    [ask('checkFirst: true'), 5, /no "check"/],
    [ask('concurrency: 2'), 5, /no "forEach"/],
    [ask('forEach: "*.ts"', 'saveAs: out.md'), 6, /Put {{file.path}}/],
    [ask('forEach: *.ts'), 5, /starts with \* must be in quotes/],
    [ask('forEach: **/*.ts'), 5, /starts with \* must be in quotes/],
    [ask('forEach: a/{{file.path}}'), 5, /only inputs/],
    [ask('protect: a/{{file.path}}'), 5, /takes no values/],
    [ask('schema: { type: strin }'), 5, /Did you mean "string"/],
    [ask('schema:', '  properties:', '    a: { requried: [b] }'), 7, /Did you mean "required"/],
    [ask('schema: { pattern: "(" }'), 5, /regular expression/],
    [ask('schema: { $ref: "#/$defs/gone" }'), 5, /another part/],
    [ask('schema: { $ref: "#" }'), 5, /another part/],
    [`${ask()}  - { id: a, run: x }`, 5, /Two steps have the id "a"/],
    [`${ask()}  - { id: b, run: "x {{steps.a.output}}" }`, 5, /Add "a" to this step's "needs"/],
    [step(), 2, /either "agent" and "prompt", or "run"/],
    [step('agent: writer'), 3, /needs a "prompt"/],
    [step('agent: Writter', 'prompt: x'), 3, /Did you mean "writer"/],
    [step('agent: planner', 'prompt: x', 'forEach: a'), 5, /planner/],
    [step('run: x', 'models: a/b'), 4, /"models" is for agents/],
    [step('run: x {{file.path}}'), 3, /needs a "forEach"/],
    [step('run: x {{path}}'), 3, /Did you mean "file.path"/],
    [step('run: x {{inputs.constructor}}'), 3, /names no input/],
    [step('forEach: a', 'run: echo `cat {{file.path}}`'), 4, /cannot be put into a command safely/],
    [step('forEach: a', 'run: {{file.path}}'), 4, /starts with {{ must be in quotes/],
    [step('forEach: a', 'run: {{file.path}} --fix'), 4, /starts with {{ must be in quotes/],
    [step('agent: ask', 'prompt: Do this: now'), 4, /holds ": " in quotes/],
    [step('run: "C:\\dir\\x"'), 3, /single quotes/],
    [`a: ${'['.repeat(100_000)}`, 1, /nested more than 64/],
    [`${'{"a":'.repeat(100_000)}`, 1, /nested more than 64/],
    ['steps: &a [*a]', 1, /nested more than 64/],
    [`#${'x'.repeat(2 ** 20)}`, 1, /larger than 1 MiB/],
    [`steps: [${'{},'.repeat(1001)}]`, 1, /at most 1000 steps/],
    [
      `a0: &a0 [x]\n${[...Array(30).keys()].map((n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`).join('')}`,
      19,
      /4 MiB/,
    ],
    [`a: &a x\nb: [${'*a,'.repeat(100_000)}]`, 2, /1000 aliases/],
  ];
  for (const [text, line, message] of mistakes) {
    if (process.platform === 'win32' && text.includes('`')) continue;
    it(`refuses ${JSON.stringify(text.slice(-50))}`, () => {
      const { pipeline, problems } = parsePipeline(text);
      assert.equal(pipeline, undefined);
      assert.deepEqual(
        problems.map((problem) => problem.line),
        [line],
        JSON.stringify(problems),
      );
      assert.match(problems[0]!.message, message);
    });
  }

  it('reports shape and meaning at once, each at its own place', () => {
    const { problems } = parsePipeline(
      step('agent: ask', 'timeout: 1', 'needs: [b]', 'prompt: |', '  Hi', '  {{oops}}!'),
    );
    assert.deepEqual(
      problems.map(({ line, column, endLine, endColumn }) => [line, column, endLine, endColumn]),
      [
        [4, 5, 4, 12],
        [5, 13, 5, 14],
        [8, 7, 8, 15],
      ],
    );
  });

  it('gives a pipeline or a problem for any edit of a file', () => {
    const piece = fc.constantFrom(...'{}[]:,-?*&!|>#"\'\n\t %@'.split(''), '{{', '<<: ', '---\n', 'null', '');
    const edit = fc.tuple(fc.nat(CLEAN.length), fc.nat(12), piece);
    fc.assert(
      fc.property(fc.array(edit, { maxLength: 4 }), (edits) => {
        const text = edits.reduce((so, [at, cut, put]) => so.slice(0, at) + put + so.slice(at + cut), CLEAN);
        const { pipeline, problems } = parsePipeline(text);
        assert.equal(pipeline === undefined, problems.length > 0);
        assert.ok(problems.every(({ line, column, message }) => line > 0 && column > 0 && message));
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe('parsePipelineValue', () => {
  it('accepts a definition and its own output', () => {
    const definition: PipelineDefinition = { steps: [{ id: 'a', run: 'x', forEach: '*.ts', check: undefined }] };
    assert.deepEqual(parsePipelineValue(definition).steps, [{ id: 'a', run: 'x', forEach: ['*.ts'], needs: [] }]);
    assert.deepEqual(parsePipelineValue(PARSED), PARSED);
  });

  it('lists every problem by its path', () => {
    assert.throws(() => parsePipelineValue({ steps: [{ id: 'a', run: 1, needs: ['b'] }] }), {
      code: 'validation_error',
      message: /steps\.0\.run: .*\n.*steps\.0\.needs\.0: /,
    });
  });
});

describe('pipelineJsonSchema', () => {
  it('accepts what the parser accepts, and refuses an unknown key', () => {
    const validator = new Validator(pipelineJsonSchema(), '7');
    assert.ok(validator.validate(PARSED).valid);
    assert.ok(validator.validate(parse(`inputs: { a: , b: { default: 1 } }\n${ask('forEach: a')}`)).valid);
    assert.ok(!validator.validate(parse(ask('foreach: a'))).valid);
  });

  it('describes every key', () => {
    const keys: [string, { description?: string }][] = [];
    JSON.stringify(
      pipelineJsonSchema(),
      (key, value) => (key === 'properties' && keys.push(...Object.entries<object>(value)), value),
    );
    assert.ok(keys.length > 20);
    assert.deepEqual(
      keys.filter(([, { description }]) => !description),
      [],
    );
  });
});
