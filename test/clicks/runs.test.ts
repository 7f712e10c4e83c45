import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { listPipelines } from '../../src/core/pipeline/catalog';
import { root as repository } from '../launch/project.mjs';
import { useEditor } from '../support/editor';
import { until } from '../support/editor-until';
import { makeFolder, readFiles, writeFiles } from '../support/folders';
import { inOrder, type Turn } from '../support/scripted-server';
import { openScene } from './scene';
import { each, rewrite, write } from './turns';

describe('runs in the editor', () => {
  const editor = useEditor({ settings: { 'files.autoSave': 'off' } });

  const WAIT =
    "const fs = require('fs'); if (!fs.existsSync(process.argv[2])) { fs.writeFileSync(process.argv[2], String(process.pid)); setInterval(() => {}, 1000); }";

  it('leaves no process behind on a reload, offers once to resume, and does only what is left', async () => {
    const pidFile = join(makeFolder(), 'pid');
    const steps = [
      { id: 'first', agent: 'ask', prompt: 'Hello?' },
      { id: 'second', needs: ['first'], run: `node wait.js "${pidFile}"` },
    ];
    const { window, run, ended, requests } = await openScene(editor, {
      providers: { work: () => 'Hello.' },
      steps,
      files: { 'wait.js': WAIT },
    });
    await run();
    await until(() => existsSync(pidFile) && readFileSync(pidFile, 'utf8'));
    await window.statusItem('Darn: 1/2').waitFor();
    await window.command('View: Show Explorer');
    await window.reload();
    await until(() => !isAlive(Number(readFileSync(pidFile, 'utf8'))));
    const offer = window.notification('Job was cut short when its window closed, with 1 of 2 units done.');
    await offer.getByRole('button', { name: 'Resume' }).waitFor();
    await window.reload();
    await window.openDarn();
    await ended('(cancelled|interrupted)');
    await window.slowDoubleClick(await window.inlineButton(window.row('Runs', /^Job/), 'Resume Run'));
    await ended('succeeded');
    await window.notification('Job succeeded').waitFor();
    assert.equal(await window.page.locator('.notification-toast').count(), 1);
    assert.equal(requests.work.length, 1);
  });

  it('opens a step at its failures, says why each failed, and retries only the row that was clicked', async () => {
    const fine = Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`${n}.txt`, 'old\n']));
    const check =
      "const [, , path] = process.argv; if (/[yz]/.test(path) && !require('fs').existsSync(process.argv[3])) throw new Error(`no ${path.at(-5)}`);";
    const mended = join(makeFolder(), 'mended');
    const files = { ...fine, 'a/long/path/of/folders/y.txt': 'old\n', 'z.txt': 'old\n', 'check.js': check };
    const steps = [{ ...each, check: `node check.js {{file.path}} "${mended}"`, maxRepairs: 0 }];
    const { window, run, ended, read } = await openScene(editor, { providers: { work: rewrite }, steps, files });
    await run();
    await ended('2 of 12 failed');
    await window.notification(/and 1 other unit failed\. no y/).waitFor();
    await until(async () => (await window.rows('Runs'))[4]?.label === 'z.txt');
    for (const name of ['y', 'z']) assert.ok(await window.isLegible(window.row('Runs', `${name}.txt`), `no ${name}`));
    assert.equal(read('z.txt'), 'old\n');
    await window.inlineAction(window.row('Runs', 'z.txt'), 'Review Changes');
    await window.page.locator('.multiDiffEntry .view-line', { hasText: 'new' }).first().waitFor();
    writeFileSync(mended, '');
    await window.slowDoubleClick(await window.inlineButton(window.row('Runs', 'z.txt'), 'Retry Failed'));
    await ended('1 of 12 failed');
    assert.deepEqual(['z.txt', 'a/long/path/of/folders/y.txt'].map(read), ['new\n', 'old\n']);
    await window.command('Darn: Retry Failed');
    await ended('succeeded');
  });

  it('shows a unit that changed nothing and a file that was passed over apart, with their reasons', async () => {
    const work = (seen) => (seen.raw.includes('Change a.txt') ? 'It is fine already.' : rewrite(seen));
    const { window, run } = await openScene(editor, {
      providers: { work },
      steps: [each],
      files: { 'a.txt': '', 'b.txt': '', 'c.txt': '\0' },
    });
    await run();
    await window.notification(/Passed over 1 file: c\.txt \(.*binary/).waitFor();
    await window.row('Runs', /^each2\/2 · 1 no change/).waitFor();
    await window.row('Runs', /^a\.txtno change: It is fine already\./).waitFor();
  });

  it('objects to a pattern or a template where it is typed, and keeps the answers until the run starts', async () => {
    const { window, ended } = await openScene(editor, { providers: { work: rewrite }, files: { 'a.txt': 'old\n' } });
    await window.command('Darn: Run on Each File');
    await window.answer('Which files?', '*.text');
    await window.answer('No file matches *.text', '*.txt');
    await window.answer('What should be done', 'Renew it.');
    await window.answer('checks each file', 'node -v {{file.pth}}');
    await window.prompt('file.path').getByText('file.pth').waitFor();
    await window.page.keyboard.press('Escape');
    await window.command('Darn: Run on Each File');
    for (const question of ['Which files?', 'What should be done', 'checks each file']) await window.answer(question);
    await (await window.modal('Run on 1 file?')).click('Run');
    await ended('succeeded', 'Each file: Renew it');

    await window.command('Darn: Run Pipeline');
    await window.pick('Run on each file');
    await window.answer('What to do', 'Renew it.');
    await window.answer('A glob');
    await window.prompt('No file matches src/**/*').waitFor();
  });

  it('runs on a folder from the Explorer, after offering to save and showing the count and the cost', async () => {
    const files = { 'notes/a.txt': 'old\n', 'notes/b.txt': 'old\n', 'other.txt': 'old\n' };
    const config = { modelOptions: { 'work/coder': { price: { input: 3, output: 15 } } } };
    const { window, root, ended, requests } = await openScene(editor, {
      providers: { work: rewrite },
      files,
      config,
    });
    await window.openFile('other.txt');
    await window.page.locator('.view-line', { hasText: 'old' }).click();
    await window.page.keyboard.type('er');
    await window.command('View: Show Explorer');
    await window.contextAction(window.page.locator('.explorer-item', { hasText: 'notes' }), 'Run on Each File');
    await window.answer('What should be done', 'Renew it.');
    await window.answer('checks each file');
    await (await window.modal()).click('Save and Run');
    await window.page.locator('.monaco-dialog-box', { hasText: 'Run on 2 files?' }).waitFor();
    const modal = await window.modal();
    assert.match(modal.detail, /tokens on work\/coder, \$0\.0/);
    assert.equal(requests.work.length, 0);
    await modal.click('Run');
    await ended('succeeded', 'Each file');
    assert.deepEqual(readFiles(root), { 'notes/a.txt': 'new\n', 'notes/b.txt': 'new\n', 'other.txt': 'older\n' });
  });

  it('takes four files at once under a check that formats them, and undoes all of it', async () => {
    const names = Array.from({ length: 6 }, (_, n) => `${n}.txt`);
    const format = `const fs = require('fs'), [, , path] = process.argv;
      fs.writeFileSync(path, fs.readFileSync(path, 'utf8').toUpperCase());
      fs.writeFileSync(path + '.formatted', '');
      process.exitCode = +(path === '5.txt');`;
    const files = { ...Object.fromEntries(names.map((name) => [name, `old ${name}\n`])), 'format.js': format };
    let release: () => void;
    const held = new Promise<void>((resolve) => (release = resolve));
    const { window, root, ended, read, requests } = await openScene(editor, {
      providers: { work: (seen) => held.then(() => rewrite(seen)) },
      files,
      config: { maxRepairs: 0 },
    });
    await window.command('Darn: Run on Each File');
    await window.answer('Which files?', '*.txt');
    await window.answer('What should be done', 'Renew it.');
    await window.answer('checks each file', 'node format.js {{file.path}}');
    await (await window.modal('Run on 6 files?')).click('Run');
    await until(() => requests.work.length >= 4);
    await ended('running', 'Each file');
    assert.equal(requests.work.length, 4);
    release();
    await ended('1 of 6 failed', 'Each file');
    assert.deepEqual(names.map(read), [...Array(5).fill('NEW\n'), 'old 5.txt\n']);
    await window.command('Darn: Undo Run');
    await (await window.modal('put back 10 files?')).click('Undo Run');
    await ended('undone', 'Each file');
    assert.deepEqual(readFiles(root), files);
  });

  it("offers to resume at the provider's reset time, and does", async () => {
    let isSpent = true;
    const work = (): Turn =>
      isSpent ? { status: 429, error: { message: 'Too many requests.' }, headers: { 'retry-after': '8' } } : 'Hello.';
    const { window, run, ended } = await openScene(editor, {
      providers: { work },
      steps: [{ id: 'a', agent: 'ask', prompt: 'Hello?' }],
      config: { maxWaitMs: 1000 },
    });
    await run();
    const resume = window.notification(/rate limited/).getByRole('button', { name: /^Resume at/ });
    await resume.waitFor();
    isSpent = false;
    await resume.click();
    await ended('succeeded');
  });

  it('shows a run of the command line, and offers the line of a broken pipeline', async () => {
    const files = { '.darn/pipelines/broken.yaml': 'steps:\n  - id: a\n    rnu: ls\n' };
    const { window, root, run, ended } = await openScene(editor, { steps: [{ id: 'a', run: 'node -v' }], files });
    const env = { ...process.env, DARN_HOME: editor.home, BUFF_MEMORY_DIR: editor.memory };
    await promisify(execFile)(process.execPath, [join(repository, 'dist', 'cli.js'), 'run', 'job'], { cwd: root, env });
    await ended('succeeded');

    await run('broken');
    await window
      .notification(/line \d.*Correct the file/)
      .getByRole('button', { name: 'Open File' })
      .click();
    await window.page.locator('.tab.active', { hasText: 'broken.yaml' }).waitFor();
  });

  it('writes valid pipelines from templates, and refuses a name that is taken', async () => {
    const files = { '.darn/pipelines/mine.yml': 'steps: [{ id: a, run: exit 0 }]' };
    const { window, root, read } = await openScene(editor, {});
    async function create(template: string, ...names: string[]) {
      await window.command('Darn: New Pipeline');
      await window.pick(template);
      for (const name of names) await window.answer('New Pipeline', name);
    }
    await create('Starter', 'First');
    await window.row('Pipelines', /^First/).waitFor();
    writeFiles(root, files);
    await create('Starter', 'Mine');
    await window.answer('mine.yml already exists', 'Tidy: ../$& #1');
    await window.page.locator('.tab.active', { hasText: 'tidy-1.yaml' }).waitFor();
    await window.row('Pipelines', /^Tidy/).waitFor();
    await create('Fix failing tests');
    await window.answer('replaces the built-in pipeline');
    await window.page.locator('.tab.active', { hasText: 'fix-failing-tests.yaml' }).waitFor();

    const own = listPipelines(root).filter(({ builtIn }) => !builtIn);
    assert.deepEqual(
      own.map(({ pipeline }) => pipeline?.name),
      ['First', 'Fix failing tests', 'mine', 'Tidy: ../$& #1'],
    );
    assert.equal(read('.darn/pipelines/mine.yml'), files['.darn/pipelines/mine.yml']);
  });

  it('runs a pipeline from its lens', async () => {
    const { window, ended } = await openScene(editor, { steps: [{ id: 'a', run: 'exit 0' }] });
    await window.openFile('.darn/pipelines/job.yaml');
    await window.page.locator('.codelens-decoration a', { hasText: 'Run Pipeline' }).click();
    await ended('succeeded');
  });

  it('offers to resume after the extension host has crashed', async () => {
    const pidFile = join(makeFolder(), 'pid');
    const steps = [{ id: 'a', run: `node wait.js "${pidFile}"` }];
    const { window, run, ended } = await openScene(editor, { steps, files: { 'wait.js': WAIT } });
    await run();
    await until(() => existsSync(pidFile) && readFileSync(pidFile, 'utf8'));
    process.kill(hostAbove(Number(readFileSync(pidFile, 'utf8'))), 'SIGKILL');
    await window.reload();
    await window.notification('Job was cut short').getByRole('button', { name: 'Resume' }).click();
    await window.openDarn();
    await ended('succeeded');
  });

  // The window remembers the command, so no test that shares it may follow.
  it('fixes failing tests with an edited command, which it remembers', async () => {
    const files = {
      'package.json': '{"scripts":{"test":"exit 1"}}',
      'sum.js': 'exports.sum = 1;\n',
      'check.js': "process.exit(require('./sum').sum - 2);",
    };
    const { window, ended, read } = await openScene(editor, {
      providers: { work: inOrder(write('sum.js', 'exports.sum = 2;\n')) },
      files,
    });
    const box = window.page
      .locator('.quick-input-widget', { hasText: 'runs the tests' })
      .locator('.quick-input-box input');
    await window.command('Darn: Fix Failing Tests');
    assert.equal(await box.inputValue(), 'npm test');
    await window.answer('runs the tests', 'node check.js');
    await ended('succeeded', 'Fix failing tests');
    assert.equal(read('sum.js'), 'exports.sum = 2;\n');
    assert.equal(await window.page.locator('.notification-toast', { hasText: 'Fix failing tests' }).count(), 1);
    await window.command('Darn: Fix Failing Tests');
    await box.waitFor();
    assert.equal(await box.inputValue(), 'node check.js');
  });

  it('takes as many files at once as the setting says', async () => {
    const files = Object.fromEntries(Array.from({ length: 9 }, (_, n) => [`${n}.txt`, 'old\n']));
    const { window, ended, requests } = await openScene(editor, {
      providers: { work: () => ({ cut: 'stall' }) },
      files,
      settings: { 'darn.filesAtOnce': 8 },
    });
    await window.command('Darn: Run on Each File');
    await window.answer('Which files?', '*.txt');
    await window.answer('What should be done', 'Renew it.');
    await window.answer('checks each file');
    await (await window.modal('Run on 9 files?')).click('Run');
    await until(() => requests.work.length >= 8);
    await window.command('Darn: Stop');
    await ended('cancelled', 'Each file');
    assert.equal(requests.work.length, 8);
  });
});

/** The nearest extension host among a process's ancestors. */
function hostAbove(pid: number): number {
  const line = execFileSync('ps', ['-ww', '-o', 'ppid=,args=', '-p', String(pid)], { encoding: 'utf8' });
  return line.includes('--type=extensionHost') ? pid : hostAbove(Number.parseInt(line));
}

function isAlive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
