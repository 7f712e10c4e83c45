import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { branchCells } from '../../../src/core/report/branch-table';
import { pullRequestText } from '../../../src/core/report/pull-request';
import { runFolder } from '../../../src/core/run/record/history';
import { readTickets, ticketsIn } from '../../../src/core/run/request/tickets';
import { branchName, distinctNames } from '../../../src/core/run/unit/landing/branch-names';
import { undoRun } from '../../../src/index';
import { CLEAN, dirtyFiles, linter, mender } from '../../support/findings';
import { makeFolder } from '../../support/folders';
import { git, makeRepository } from '../../support/git';
import { play, writer } from '../../support/play';

const branches = (workspace: string) =>
  git(workspace, 'branch', '--list', 'darn/*', '--format=%(refname:short)').split('\n').filter(Boolean);

describe('a list of tickets', () => {
  const expected = [
    { id: 'plant-an-ash', title: 'Plant an ash', body: 'By the gate.\n- deep', name: 'Plant an ash' },
    { id: '12', title: 'Plant an oak', body: '', name: '12: Plant an oak' },
  ];

  it('is the same however it is typed', () => {
    for (const mark of ['- ', '* ', '+ ', '1. ', '10) ', '- [ ] ', '  - ', '-\t', '-[ ] ']) {
      const list = `${mark}Plant an ash  \n    By the gate.\n    - deep\n\n${mark}#12 Plant an oak`;
      const page = `---\ntags:\n- a\n---\n# Tonight\n\nSome words.\n\n- [x] Done\n  - before\n\n## Next\n${list}\n\n---\n<!-- - no -->\n`;
      for (const text of [list, page, `\uFEFF${page.replaceAll('\n', '\r\n')}`])
        assert.deepEqual(ticketsIn(text, 'a.md'), expected, text);
    }
  });

  it('comes as JSON, as lines of JSON, or as a folder', () => {
    const issues = [
      { title: 'Plant an ash', body: 'By the gate.\r\n- deep' },
      { id: 'I_x', number: 12, title: 'Plant an oak', body: null },
    ];
    for (const text of [JSON.stringify(issues, null, 2), issues.map((issue) => JSON.stringify(issue)).join('\n')])
      assert.deepEqual(ticketsIn(text, '-'), expected);
    const folder = makeFolder({ '10.md': '# Elm\r\n\r\nSoon.', '9.txt': 'Yew', 'README.md': 'About', 'a.png': '\0' });
    assert.deepEqual(
      readTickets(folder).map(({ name, body }) => [name, body]),
      [
        ['9: Yew', ''],
        ['10: Elm', 'Soon.'],
      ],
    );
  });

  it('is refused with the cause', () => {
    const causes = {
      '': /no open ticket/,
      '- [x] Done': /no open ticket/,
      '[]': /no open ticket/,
      '[{"title": ': /not valid JSON/,
      '[{"id": 1}]': /no "title" in entry 1/,
      '- #1 A\n- #1 B': /"1" twice/,
    };
    for (const [text, cause] of Object.entries(causes)) assert.throws(() => ticketsIn(text, 'list'), cause);
    assert.throws(() => readTickets(join(makeFolder(), 'none.md')), /There is no list of tickets/);
  });

  it('gives names that git takes, each once', () => {
    const values = ['../a b', '-x.lock', '@{1}~^:?*[\\', '', 'A', 'a', 'a-2', 'é/日本.', `${'x'.repeat(59)}.y`];
    const names = distinctNames(values.map((value) => branchName('darn/{{item}}', () => value)));
    assert.deepEqual(
      names.slice(0, 8),
      ['a-b', 'x-lock', '1', 'item', 'A', 'a-3', 'a-2', 'é-日本'].map((name) => `darn/${name}`),
    );
    for (const name of names) git('.', 'check-ref-format', `refs/heads/${name}`);
  });
});

describe('a branch for each unit', () => {
  const LIST = '- Plant ash $(touch x) {{inputs.list}}\n- Plant elm\n- Plant oak\n- Plant yew\n';
  const planting =
    (refuses = 'elm') =>
    (request) => {
      const tree = /Plant (\w+)/.exec(request.raw)[1];
      return tree === refuses ? 'GIVE UP: No room.' : mender(() => ({ [`${tree}.txt`]: 'tree\n' }))(request);
    };
  // It passes only where one tree stands.
  const check = `node -e "process.exit(Number(fs.readdirSync('.').filter((name) => name.endsWith('.txt')).length > 1))"`;
  const backlog = (workspace, more = {}) => {
    writeFileSync(join(workspace, 'TODO.md'), LIST);
    return play({ workspace, pipeline: 'backlog', inputs: { list: 'TODO.md' }, check, primary: planting(), ...more });
  };
  const ASH = 'darn/plant-ash-touch-x-inputs-list';

  for (const more of [{ concurrency: 3 }, { isolation: 'none' }]) {
    it(`holds that unit's work alone, with ${JSON.stringify(more)}`, async () => {
      const workspace = makeRepository({ 'a.md': 'a\n' });
      const run = await backlog(workspace, more);
      assert.deepEqual(branches(workspace), [ASH, 'darn/plant-oak', 'darn/plant-yew']);
      assert.equal(git(workspace, 'diff', '--name-only', 'main', 'darn/plant-yew'), 'yew.txt');
      assert.equal(git(workspace, 'log', '--format=%s', `main..${ASH}`), 'Plant ash $(touch x) {{inputs.list}}');
      assert.equal(git(workspace, 'status', '--porcelain'), '?? TODO.md');
      assert.deepEqual(run.result.branches.slice(1, 3).map(branchCells), [
        ['Plant elm', 'failed', '', 'cost unknown', 'gave up: No room.'],
        ['Plant oak', 'checked', '1 file +1 -0', 'cost unknown', 'darn/plant-oak'],
      ]);
    });
  }

  it('resumes, is followed up, and is undone', async () => {
    const workspace = makeRepository({ 'a.md': 'a\n' });
    const run = await backlog(workspace, { limit: 3, primary: planting('') });
    git(workspace, 'branch', '-D', ASH);
    assert.equal((await run.resume()).status, 'succeeded');
    assert.deepEqual(branches(workspace), ['darn/plant-elm', 'darn/plant-oak', 'darn/plant-yew']);
    const state = run.state();
    assert.match(
      pullRequestText(state, state.steps.get('tickets').units.get('Plant oak')),
      /changed\n\n- `oak.txt`: created\n\n/,
    );

    const again = await backlog(workspace);
    assert.deepEqual([again.code, again.requests.length], ['output_exists', 0]);

    const following = { workspace, steps: [writer], after: run.result.runId, branch: 'darn/plant-oak' };
    const idle = await play({ ...following, primary: ['GIVE UP: No.'] });
    await undoRun({ workspace, runId: idle.result.runId });
    const more = await play({ ...following, primary: mender(() => ({ 'oak.txt': 'tall\n' })) });
    assert.match(more.requests[0].raw, /which was for: Plant oak/);
    assert.equal(git(workspace, 'rev-list', '--count', 'main..darn/plant-oak'), '2');
    assert.match((await undoRun({ workspace, runId: run.result.runId })).error.message, /stay: darn\/plant-oak/);
    assert.deepEqual(branches(workspace), ['darn/plant-oak']);
  });

  it('is made on resume if a kill came between the journal and git', async () => {
    const workspace = makeRepository({ 'a.md': 'a\n' });
    const run = await backlog(workspace, { limit: 1 });
    const journal = join(runFolder(workspace, run.result.runId), 'journal.jsonl');
    writeFileSync(journal, readFileSync(journal, 'utf8').replace(/.*"step-ended"[^]*/, ''));
    git(workspace, 'branch', '-D', ASH);
    await run.resume({ limit: 1 });
    assert.deepEqual(branches(workspace), [ASH]);
  });

  it('is refused where no branch could hold the work, or the list is outside', async () => {
    const workspace = makeRepository({ 'a.md': 'a\n' });
    await assert.rejects(
      play({ workspace, steps: [writer], branch: 'darn/{{item}}' }),
      /last step is its only forEach/,
    );
    await assert.rejects(backlog(workspace, { branch: 'darn/{{item.id}} x' }), /not a name that git allows/);
    await assert.rejects(backlog(workspace, { branch: 'darn/{{id}}' }), /cannot be used in a branch's name/);
    await assert.rejects(backlog(workspace, { inputs: { list: '../TODO.md' } }), { code: 'path_not_allowed' });
  });
});

describe('a branch that is ready to merge', () => {
  it('is one commit after each sitting, with a short description', async () => {
    const workspace = makeRepository(dirtyFiles(30));
    const primary = mender((file) => (/f1\d/.test(file) ? {} : { [file]: CLEAN }));
    const asked = {
      pipeline: 'fix-failing-tests',
      check: linter().command,
      branch: 'darn/all',
      squash: true,
      limit: 3,
    };
    const run = await play({ workspace, primary, ...asked, settings: { maxRepairs: 0 } });
    await run.resume({ limit: undefined });
    assert.equal(git(workspace, 'log', '--format=%s', 'main..darn/all'), 'Mend 20 findings');
    assert.match(git(workspace, 'diff', '--shortstat', 'main', 'darn/all'), /20 files changed/);
    const text = pullRequestText(run.state());
    assert(text.split('\n').length < 40, text);
    assert.match(
      text,
      /What changed[^]*and 14 more[^]*Proven\. 20 [^]*10 of 30 findings left[^]*Not done: `src\/f10.js/,
    );
    await undoRun({ workspace });
    assert.deepEqual(branches(workspace), []);
  });
});
