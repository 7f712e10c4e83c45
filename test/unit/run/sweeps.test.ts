import assert from 'node:assert/strict';
import { markdownReport } from '../../../src/core/report/markdown';
import { funnelOf } from '../../../src/core/run/record/tallies';
import { writeFiles } from '../../support/folders';
import { fileOf, inOneTurn, migrate, migrating, oldFiles } from '../../support/migration';
import { batch, note, play } from '../../support/play';

const yaml = (...steps) => ({ '.darn/pipelines/job.yaml': JSON.stringify({ steps }) });
const after = { id: 'after', needs: 'migrate', run: 'echo ran > after' };
const countOf = (files, word) => Object.values(files).filter((text: string) => text.startsWith(word)).length;

describe('trying a few units', () => {
  it('pauses with a forecast, holds back what needs the step, and keeps no limit for the resume', async () => {
    const settings = { modelOptions: { 'primary/a': { price: { input: 1000, output: 0 } } } };
    const run = await play({ files: oldFiles(8), steps: [migrate, after], primary: migrating(), limit: 2, settings });
    const { status, error, steps, forecast } = run.result;
    assert.deepEqual(
      [status, error, steps[0].done, steps[0].left, steps[1].status],
      ['paused', undefined, 2, 6, 'pending'],
    );
    assert.deepEqual([forecast.measured, forecast.units, forecast.passRate, forecast.tokens], [2, 8, 1, 8 * 220]);
    assert.equal(forecast.costUsd.toFixed(2), '1.60');
    assert.equal((await run.resume({ limit: undefined })).status, 'succeeded');
    assert.deepEqual([countOf(run.files(), 'new'), run.files().after, run.requests.length], [8, 'ran\n', 16]);
  });

  it('fails if one of the few does, and still forecasts', async () => {
    const primary = migrating((file) => (file === 'src/1.txt' ? 'bad' : 'new'));
    const { result } = await play({ files: oldFiles(8), steps: [migrate, after], primary, limit: 4 });
    const [{ done, failed, left }] = result.steps;
    assert.deepEqual([result.error.code, done, failed, left, result.forecast.passRate], ['run_failed', 3, 1, 4, 0.75]);
  });

  it('succeeds if the limit leaves nothing, and refuses one that cannot apply', async () => {
    assert.equal((await play({ ...batch(3), primary: note, limit: 3 })).result.status, 'succeeded');
    await assert.rejects(play({ steps: [{ run: 'true' }], limit: 3 }), /no forEach/);
    await assert.rejects(play({ ...batch(3), limit: 0 }), /whole number above 0/);
  });

  it('stops a bad sweep early, resumably', async () => {
    let word = 'bad';
    const run = await play({ files: oldFiles(9), steps: [migrate], primary: migrating(() => word), maxFailures: 2 });
    assert.deepEqual([run.code, new Set(run.requests.map(fileOf)).size], ['run_failed', 2]);
    assert.match(run.result.error.message, /2 units had failed \(maxFailures\)/);
    word = 'new';
    assert.equal((await run.resume()).steps[0].done, 9);
  });
});

describe('resuming after the pipeline was edited', () => {
  const tried = (more = {}) =>
    play({ files: { ...oldFiles(4), ...yaml(migrate) }, pipeline: 'job', primary: migrating(), limit: 1, ...more });
  const reworded = { ...migrate, prompt: `${migrate.prompt} Briefly.` };
  const sawIt = ({ requests }) => [...new Set(requests.filter(({ raw }) => raw.includes('Briefly')).map(fileOf))];

  it('keeps the old prompt and says so, unless told to reload; then later resumes keep the new one', async () => {
    const run = await tried();
    await run.resume();
    assert.deepEqual(run.state().notices, []);
    writeFiles(run.workspace, yaml(reworded));
    await run.resume({ limit: undefined, units: [{ step: 'migrate', unit: 'src/2.txt' }] });
    assert.deepEqual([sawIt(run), run.state().notices.length], [[], 1]);
    assert.match(run.state().notices[0], /has changed.*--reload/);

    const again = await tried();
    writeFiles(again.workspace, yaml(reworded));
    await again.resume({ reload: true });
    await again.resume({ limit: undefined });
    assert.deepEqual([sawIt(again), again.state().notices], [['src/1.txt', 'src/2.txt', 'src/3.txt'], []]);
  });

  it('takes a new list, check and step, and repeats nothing', async () => {
    const run = await tried();
    writeFiles(run.workspace, yaml({ ...migrate, forEach: 'src/[03].txt', check: 'grep -q ew {{file.path}}' }, after));
    const result = await run.resume({ reload: true, limit: undefined });
    assert.deepEqual([result.status, result.steps[0].done, run.files().after], ['succeeded', 2, 'ran\n']);
    assert.deepEqual([...new Set(run.requests.map(fileOf))], ['src/0.txt', 'src/3.txt']);
    assert.match(run.state().notices.join(), /1 unit already done passed the old one/);
  });

  it('refuses a file that is broken or has lost a begun step, and leaves the run as it was', async () => {
    const run = await tried();
    writeFiles(run.workspace, { '.darn/pipelines/job.yaml': 'steps: [' });
    await assert.rejects(run.resume({ reload: true }), { code: 'validation_error' });
    writeFiles(run.workspace, yaml({ ...migrate, id: 'renamed' }));
    await assert.rejects(run.resume({ reload: true }), /"migrate" has finished 1 unit/);
    assert.deepEqual([run.state().status, run.requests.length], ['paused', 2]);
  });

  it('keeps a new input for the resumes after it', async () => {
    const steps = [{ ...migrate, prompt: `${migrate.prompt} {{inputs.how}}` }];
    const run = await play({
      files: oldFiles(3),
      steps,
      inputs: { how: 'At length.' },
      primary: migrating(),
      limit: 1,
    });
    await run.resume({ inputs: { how: 'Briefly.' } });
    await run.resume({ inputs: undefined });
    assert.deepEqual(sawIt(run), ['src/1.txt', 'src/2.txt']);
  });
});

describe('what a sweep leaves', () => {
  const WORDS = {
    'src/0.txt': 'untyped',
    'src/1.txt': 'untyped',
    'src/2.txt': 'untyped',
    'src/3.txt': 'wrong',
    'src/4.txt': 'wrong',
  };
  const files = {
    ...oldFiles(7),
    'types.sh': `if grep -q untyped "$1"; then echo "$1($$,3): error TS2345: Argument of type '$$' is wrong."; exit 2; fi`,
    'tests.sh': `if grep -q wrong "$1"; then echo "TypeError: cannot read '$$' of item $$ in $1"; exit 1; fi`,
  };
  const steps = [{ ...migrate, check: ['sh types.sh {{file.path}}', 'sh tests.sh {{file.path}}'] }];
  const primary = migrating((file, { raw }) => (raw.includes('Narrow it') ? 'new' : (WORDS[file] ?? 'new')));

  it('is not checked, and not failed, where its checks never had tests', async () => {
    const check = "printf '?   \\t%s\\t[no test files]\\n' {{file.path}}";
    const { result } = await play({ files: oldFiles(2), steps: [{ ...migrate, check }], primary: migrating() });
    assert.deepEqual([result.steps[0].done, result.steps[0].verdict.level], [2, 'unchecked']);
  });

  it('is grouped by cause and counted by stage, and one group is retried with a hint', async () => {
    const run = await play({ files, steps, primary });
    assert.deepEqual(
      run.result.groups.map(({ cause, units }) => [cause, units.length]),
      [
        ['TS2345', 3],
        ["TypeError: cannot read '…' of item N in …", 2],
      ],
    );
    assert.deepEqual(
      funnelOf(run.state(), run.state().steps.get('migrate')).map(({ count }) => count),
      [7, 7, 4, 2],
    );
    await assert.rejects(run.resume({ group: 'TS2346' }), /Did you mean "TS2345"/);
    const before = run.requests.length;
    const result = await run.resume({ group: 'ts2345', hint: 'Narrow it.' });
    assert.deepEqual([result.steps[0].done, result.steps[0].failed, run.requests.length - before], [5, 2, 6]);
    const report = markdownReport(run.state());
    assert.match(report, /█+▒+ sweep 1: 2 done, 5 failed, 0 left\n +█+▒+ sweep 2: 5 done, 2 failed/);
    assert.match(report, /`1\. 2 files: TypeError/);
  });

  it('says what each model solved and cost', async () => {
    const { result } = await play({ files, steps: [{ ...steps[0], maxRepairs: 2 }], primary, second: rewriting() });
    assert.deepEqual(
      result.models.map(({ model, tried, solved }) => [model, tried, solved]),
      [
        ['primary/a', 7, 2],
        ['second/a', 5, 5],
      ],
    );
    assert.equal(result.models[0].usage.calls + result.models[1].usage.calls, result.usage.calls);
  });

  it('costs no call on a second sweep for files that pass already', async () => {
    const passing = { ...oldFiles(3), 'src/0.txt': 'new\n', 'src/2.txt': 'new\n' };
    const run = await play({ files: passing, steps: [{ ...migrate, checkFirst: true }], primary: migrating() });
    assert.deepEqual([run.result.status, [...new Set(run.requests.map(fileOf))]], ['succeeded', ['src/1.txt']]);
  });

  function rewriting() {
    return inOneTurn((request) => [
      ['read_file', { path: fileOf(request) }],
      ['write_file', { path: fileOf(request), content: 'new\n' }],
    ]);
  }
});
