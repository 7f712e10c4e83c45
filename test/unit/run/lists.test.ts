import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parsePipeline } from '../../../src/core/pipeline/parse';
import { runFolder } from '../../../src/core/run/record/history';
import { writeFiles } from '../../support/folders';
import { makeRepository } from '../../support/git';
import { play } from '../../support/play';
import { faults } from '../../support/scripted-server';

const each = (prompt: string, run = 'cat list') => ({ agent: 'ask', forEach: { run }, prompt, concurrency: 1 });
const prompts = ({ requests }) => requests.map(({ body }) => body.messages.at(-1).content);
const answer = () => 'Noted.';

describe('a forEach over a list', () => {
  it('takes each distinct line once, from a list saved with a BOM, CRLF and blank lines', async () => {
    const files = { list: '\uFEFFash\r\n \r\n\r\nelm tree\r\nash\r\n  oak\t2' };
    const run = await play({ files, steps: [each('<{{item}}>')], primary: answer });
    assert.deepEqual(prompts(run), ['<ash>', '<elm tree>', '<  oak\t2>']);
  });

  it('gives a line to a command as one word, and fills in nothing that the line holds', async () => {
    const lines = ['$(touch made); `touch made`', "it's {{inputs.x}} *"];
    const steps = [{ forEach: { run: 'cat list' }, run: 'printf "%s\\n" {{item}} >> seen', concurrency: 1 }];
    const run = await play({ files: { list: lines.join('\n') }, steps });
    assert.deepEqual(run.files(), { list: lines.join('\n'), seen: `${lines.join('\n')}\n` });
  });

  it("fills in the fields of JSON lines, from all of an earlier step's standard output", async () => {
    const finding = (n) => JSON.stringify({ rule: `r${n}`, at: { line: n }, tags: ['a'], pad: 'x'.repeat(20_000) });
    const run = await play({
      files: { list: [1, 2, 3].map(finding).join('\n') },
      steps: [
        { id: 'lint', run: 'echo warning >&2; cat list' },
        { ...each('{{item.rule}} {{item.at.line}} {{item.tags}}'), needs: 'lint', forEach: { step: 'lint' } },
      ],
      primary: answer,
    });
    assert.deepEqual(prompts(run), ['r1 1 ["a"]', 'r2 2 ["a"]', 'r3 3 ["a"]']);
  });

  it('takes lines that are files as files, however they are written, and names the others', async () => {
    const workspace = makeRepository({ 'a.txt': 'A', 'café.txt': 'C', 'gone.txt': '', '.env': 'KEY=1' });
    const list = `git ls-files; echo ./a.txt; echo "$PWD/a.txt"; echo ../outside; rm gone.txt`;
    const run = await play({ workspace, steps: [each('{{file.path}}={{file.text}}', list)], primary: answer });
    assert.deepEqual(prompts(run), ['a.txt=A', 'café.txt=C']);
    assert.deepEqual(run.result.steps[0].passedOver, [
      { path: '.env', reason: 'a secret file' },
      { path: 'gone.txt', reason: 'no such file' },
      { path: '../outside', reason: 'outside the workspace' },
    ]);
  });

  for (const list of ['true', 'grep -rl absent .', 'cat list | grep "a|b"']) {
    it(`succeeds with nothing to do when \`${list}\` finds nothing`, async () => {
      const steps = [each('{{item}}', list), { id: 'after', needs: 'job', run: 'echo ran' }];
      const { result, requests } = await play({ files: { list: 'x' }, steps });
      assert.deepEqual([result.status, result.steps[1].done, requests.length], ['succeeded', 1, 0]);
    });
  }

  const refusals = [
    ['a command that fails', each('{{item}}', 'echo a; exit 1'), 'run_failed', /exit code 1/],
    ['a command that fails in silence', each('{{item}}', 'false'), 'run_failed', /exit code 1/],
    ['a missing program', each('{{item}}', 'no-such-lister'), 'dependency_missing', /not found/],
    ['a line that is not JSON', each('{{item.a}}'), 'validation_error', /line 4 is not JSON/],
    ['a line without the field', each('{{item.b}}'), 'validation_error', /line 3 has no field for \{\{item\.b\}\}/],
    ['a field that only objects inherit', each('{{item.constructor}}'), 'validation_error', /line 1 has no field/],
    ['no file among the lines', each('{{file.text}}'), 'validation_error', /no line that is a file/],
    ['names parted by NUL', each('{{item}}', 'find . -print0'), 'validation_error', /NUL/],
    ['too many lines', each('{{item}}', 'seq 100001'), 'validation_error', /limit is 100,000/],
    [
      'two answers for one path',
      { ...each('Hi', 'head -3 list'), saveAs: '{{item.a}}' },
      'validation_error',
      /one path/,
    ],
  ] as const;
  for (const [what, step, code, message] of refusals) {
    it(`refuses ${what} before any call`, async () => {
      const run = await play({ files: { list: '{"a":1,"b":2}\n\n{"a":1}\n3 problems\n' }, steps: [step] });
      assert.deepEqual([run.code, run.requests.length], [code, 0]);
      assert.match(run.result.error.message, message);
    });
  }

  it('keeps its list for a resume, with secrets whole for commands and out of the journal', async () => {
    const secret = `ghp_${'a1B2'.repeat(9)}`;
    const run = await play({
      files: { list: `one\ntoken ${secret}\n` },
      steps: [{ ...each('{{item}}'), check: 'echo {{item}} >> seen' }],
      primary: ['Noted.', faults.quota],
    });
    writeFiles(run.workspace, { list: 'other\n' });
    assert.equal((await run.resume()).status, 'succeeded');
    assert.equal(run.files().seen, `one\ntoken ${secret}\n`);
    assert.ok(!readFileSync(join(runFolder(run.workspace), 'journal.jsonl'), 'utf8').includes(secret));
    assert.ok(run.requests.every(({ raw }) => !raw.includes(secret)));
  });

  it('is shared out alike whatever order each shard sees it in', async () => {
    const shard = async (index, list) =>
      prompts(await play({ files: { list }, steps: [each('{{item}}')], primary: answer, shard: { index, count: 2 } }));
    assert.deepEqual([...(await shard(1, 'a\nb\nc\nd')), ...(await shard(2, 'd\nc\nb\na'))].sort(), [...'abcd']);
  });

  const mistakes = [
    ['forEach: { run: ls, step: first }', /one of "run", "step"/],
    ['forEach: { command: ls }', /Did you mean "run"/],
    ['forEach: { step: first }', /Add "first" to this step's "needs"/],
    ['forEach: { step: frist }', /Did you mean "first"/],
    ['forEach: { run: "ls {{item}}" }', /command that makes the list/],
    ['forEach: "*.ts", saveAs: "{{item.name}}"', /whose lines are JSON/],
    ['forEach: { run: ls }, saveAs: out.md', /Put \{\{item\}\} in "saveAs"/],
    ['forEach: 3', /must be globs, \{ run: COMMAND \}, \{ step: ID \}/],
  ] as const;
  for (const [keys, message] of mistakes) {
    it(`says what is wrong with ${keys}`, () => {
      const { problems } = parsePipeline(`steps:\n- { id: first, run: ls }\n- { id: second, run: ls, ${keys} }`);
      assert.match(problems.map((problem) => problem.message).join('\n'), message);
    });
  }
});
