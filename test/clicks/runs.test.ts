import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { root as repository } from '../launch/project.mjs';
import { useEditor } from '../support/editor';
import { makeFolder, readFiles, writeFiles } from '../support/folders';
import { inOrder, type SeenRequest, type Turn } from '../support/scripted-server';
import { openScene, until } from './scene';

describe('runs in the editor', () => {
  const editor = useEditor();
  const write = (path: string, content: string): Turn => ({
    tools: [
      ['read_file', { path }],
      ['write_file', { path, content }],
    ],
  });
  /** Rewrites the file that a unit is about. */
  const rewrite = ({ body, raw }: SeenRequest): Turn =>
    body.messages.at(-1)!.role === 'tool' ? 'Done.' : write(/Change (\S+\.txt)/.exec(raw)![1], 'new\n');
  const each = { id: 'each', agent: 'writer', forEach: '*.txt', prompt: 'Change {{file.path}} now.' };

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

  it('leaves no process behind on a reload, and resumes only what is left', async () => {
    const wait =
      "const fs = require('fs'); if (!fs.existsSync('pid')) { fs.writeFileSync('pid', String(process.pid)); setInterval(() => {}, 1000); }";
    const steps = [
      { id: 'first', agent: 'ask', prompt: 'Hello?' },
      { id: 'second', needs: ['first'], run: 'node wait.js' },
    ];
    const { window, root, run, ended, read, requests } = await openScene(editor, {
      providers: { work: () => 'Hello.' },
      steps,
      files: { 'wait.js': wait },
    });
    await run();
    await until(() => existsSync(join(root, 'pid')) && read('pid'));
    await window.statusItem('Darn: 1/2').waitFor();
    await window.reload();
    await until(() => !isAlive(Number(read('pid'))));
    await window.openDarn();
    await ended('(cancelled|interrupted)');
    await window.inlineAction(window.row('Runs', /^Job/), 'Resume Run');
    await ended('succeeded');
    assert.equal(requests.work.length, 1);
  });

  it('reviews in the multi-file diff, keeps one file, reverts another and undoes the rest', async () => {
    const files = { 'a.txt': 'old\n', 'b.txt': 'old\n', 'c.txt': 'old\n' };
    const viewport = { width: 1280, height: 1000 };
    const { window, run, read } = await openScene(editor, {
      providers: { work: rewrite },
      steps: [each],
      files,
      viewport,
    });
    await run();
    await window
      .notification(/changed 3 files/)
      .getByRole('button', { name: 'Review Changes' })
      .click();
    const entry = window.page.locator('.multiDiffEntry', { hasText: 'c.txt' });
    await entry.locator('.editor.modified .view-line', { hasText: 'new' }).click();
    await window.page.locator('.editor-actions').getByRole('button', { name: 'Keep File' }).click();
    await window.row('Runs', /c\.txt.*kept/).waitFor();

    await window.inlineAction(window.row('Runs', /a\.txt.*changed/), 'Revert File');
    await window.row('Runs', /a\.txt.*reverted/).waitFor();
    assert.deepEqual(['a.txt', 'b.txt', 'c.txt'].map(read), ['old\n', 'new\n', 'new\n']);

    await window.command('Darn: Undo Run');
    await (await window.modal()).click('Undo Run');
    await window.row('Runs', /Job.*undone/).waitFor();
    assert.deepEqual(['a.txt', 'b.txt', 'c.txt'].map(read), ['old\n', 'old\n', 'old\n']);
  });

  it('puts a failed unit first, keeps its diff viewable, and retries it', async () => {
    const files = {
      'a.txt': 'old\n',
      'z.txt': 'old\n',
      'check.js': "process.exit(+(process.argv[2].includes('z') && !require('fs').existsSync('mended')));",
    };
    const steps = [{ ...each, check: 'node check.js {{file.path}}', maxRepairs: 0 }];
    const { window, root, run, ended, read } = await openScene(editor, { providers: { work: rewrite }, steps, files });
    await run();
    await ended('failed');
    await window.row('Runs', /each.*1 failed/).waitFor();
    await until(async () => (await window.rows('Runs'))[2]?.label === 'z.txt');
    assert.equal(read('z.txt'), 'old\n');
    await window.inlineAction(window.row('Runs', 'z.txt'), 'Review Changes');
    await window.page.locator('.multiDiffEntry .view-line', { hasText: 'new' }).first().waitFor();
    writeFiles(root, { mended: '' });
    await window.inlineAction(window.row('Runs', /^Job/), 'Retry Failed');
    await ended('succeeded');
    assert.equal(read('z.txt'), 'new\n');
  });

  it('runs on a folder from the Explorer, after offering to save and showing the count and the cost', async () => {
    const files = { 'notes/a.txt': 'old\n', 'notes/b.txt': 'old\n', 'other.txt': 'old\n' };
    const config = { modelOptions: { 'work/coder': { price: { input: 3, output: 15 } } } };
    const { window, root, ended, requests } = await openScene(editor, {
      providers: { work: rewrite },
      files,
      config,
      settings: { 'files.autoSave': 'off' },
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

  it('counts down a wait in the Gate view, and ends it on Retry Now', async () => {
    const limited = { status: 429, error: { message: 'Too many requests.' }, headers: { 'retry-after': '280' } };
    const work = ({ number }: { number: number }) => (number === 1 ? limited : 'Hello.');
    const steps = [{ id: 'greet', agent: 'ask', prompt: 'Say hello.' }];
    const { window, run, ended } = await openScene(editor, { providers: { work }, steps });
    await run();
    await window.inlineAction(window.row('Gate', /work.*waiting.*min.*left.*rate limited/), 'Retry Now');
    await ended('succeeded');
    await window.row('Gate', /work.*healthy/).waitFor();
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

  it('offers a fix when a test task fails, and on a diagnostic', async () => {
    const tasks = {
      version: '2.0.0',
      tasks: [
        {
          label: 'unit',
          type: 'shell',
          command: 'node check.js',
          group: { kind: 'test', isDefault: true },
          problemMatcher: [],
        },
      ],
    };
    const files = {
      '.vscode/tasks.json': JSON.stringify(tasks),
      'check.js': 'process.exit(1);',
      'data.json': '{"a": 1,, }',
    };
    const { window, ended, read, requests } = await openScene(editor, {
      providers: { work: inOrder(write('data.json', '{"a": 1}')) },
      files,
    });
    await window.command('Tasks: Run Test Task');
    await window.notification('The task "unit" failed.').getByRole('button', { name: 'Fix with Darn' }).click();
    const box = window.page
      .locator('.quick-input-widget:visible', { hasText: 'runs the tests' })
      .locator('.quick-input-box input');
    assert.equal(await box.inputValue(), 'node check.js');
    await box.press('Escape');

    await window.openFile('data.json');
    await window.page.locator('.squiggly-error').first().waitFor();
    await window.command('Go to Next Problem (Error, Warning, Info)');
    await window.command('Quick Fix');
    await window.page.locator('.action-widget .monaco-list-row.focused', { hasText: 'Fix with Darn' }).waitFor();
    await window.page.keyboard.press('Enter');
    await ended('succeeded', 'Fix \\d problem');
    assert.match(requests.work[0].raw, /data\.json:1: /);
    assert.equal(read('data.json'), '{"a": 1}');
  });

  it('asks for the folder in a multi-root workspace, and for the inputs', async () => {
    const pipeline = JSON.stringify({
      name: 'Greet',
      inputs: { who: { description: 'Whom to greet' } },
      steps: [{ id: 'a', run: 'node -p process.argv[1] {{inputs.who}}', saveAs: 'out.txt' }],
    });
    const folders = [{ path: 'one' }, { path: 'two' }];
    const root = makeFolder({
      'both.code-workspace': JSON.stringify({ folders }),
      'one/a.txt': '',
      'two/.darn/pipelines/greet.yaml': pipeline,
    });
    const window = await editor.open(join(root, 'both.code-workspace'), { config: {} });
    await window.openDarn();
    await window.row('Pipelines', /Greet.*two/).waitFor();
    await window.command('Darn: Run Pipeline');
    await window.pick('two');
    await window.pick('Greet');
    await window.answer('Whom to greet', 'Ada');
    await window.row('Runs', /Greet.*succeeded.*two/).waitFor();
    assert.match(readFileSync(join(root, 'two', 'out.txt'), 'utf8'), /Ada/);
  });
});

function isAlive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
