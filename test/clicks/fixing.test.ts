import assert from 'node:assert/strict';
import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { exampleFiles, useEditor } from '../support/editor';
import { makeFolder } from '../support/folders';
import { inOrder, type Turn } from '../support/scripted-server';
import { openScene } from './scene';
import { editCart, write } from './turns';

describe('Fix with Darn', () => {
  // As if the editor's watcher had missed each write.
  const settings = { 'files.watcherExclude': { '**/data.json': true } };
  const editor = useEditor({ settings, extensions: [join(__dirname, 'extensions', 'test-runner')] });
  const BROKEN = '{"a": 1,, "b": 2}';

  async function withProblem(turns: Turn[], config = {}) {
    const scene = await openScene(editor, {
      providers: { work: inOrder(...turns) },
      files: { 'data.json': BROKEN },
      config,
    });
    await scene.window.openFile('data.json');
    await scene.window.page.locator('.squiggly-error').first().waitFor();
    return scene;
  }

  it('repairs until a diagnostic is gone and no new error has come', async () => {
    const turns = [write('data.json', '{"a": 1 "b": 2}'), 'Done.', write('data.json', '{"a": 1, "b": 2}')];
    const { window, ended, read, requests } = await withProblem(turns);
    await window.command('Go to Next Problem (Error, Warning, Info)');
    await window.command('Quick Fix');
    await window.page.locator('.action-widget .monaco-list-row.focused', { hasText: 'Fix with Darn' }).waitFor();
    await window.page.keyboard.press('Enter');
    await ended('succeeded', 'Fix 1 problem');
    assert.match(requests.work[0].raw, /data\.json:1: Property expected/);
    assert.match(requests.work[2].raw, /These errors are new:\\ndata\.json:1: Expected comma/);
    assert.equal(read('data.json'), '{"a": 1, "b": 2}');
  });

  it('fails when nothing was fixed, though closing the file has hidden its problems', async () => {
    let release: (turn: Turn) => void;
    const held = new Promise<Turn>((resolve) => (release = resolve));
    const { window, ended, read } = await withProblem([held as never], { maxRepairs: 0 });
    await window.command('Darn: Fix Problems');
    await ended('running', 'Fix 1 problem');
    await window.command('View: Close All Editors');
    release('I have fixed it.');
    await window.notification(/"fix" failed.*data\.json:1: Property expected/).waitFor();
    assert.equal(read('data.json'), BROKEN);
  });

  it('is offered on a failing test in the Testing view, and not on one that passed', async () => {
    const work = inOrder(editCart('+ item.quantity', '* item.quantity'));
    const { window, requests } = await openScene(editor, { files: exampleFiles(), providers: { work } });
    const test = (name: string) => window.page.locator(`.test-explorer .monaco-list-row[aria-label*="${name}"]`);
    await window.command('Testing: Focus on Test Explorer View');
    await test('an empty cart').waitFor();
    await window.command('Test: Run All Tests');
    await test('(Failed)').waitFor();
    await window.inlineButton(test('(Passed)'), 'Run Test');
    assert.equal(await test('(Passed)').getByRole('button', { name: 'Fix with Darn' }).count(), 0);
    await window.inlineAction(test('(Failed)'), 'Fix with Darn');
    await window.prompt('Fix the test "an item costs').press('Escape');
    await test('(Failed)').click();
    // In a short peek the editor draws its title over the button.
    await window.page.locator('.editor-instance').getByText('Fix with Darn').dispatchEvent('click');
    await window.answer('Fix the test "an item costs');
    await window.notification(/Fix "an item costs.*succeeded/).waitFor();
    assert.match(
      requests.work[0].raw,
      /Start with the test \\"an item costs its price times its quantity\\" in test\/cart\.test\.js.*The total is wrong/,
    );
  });

  it("offers a failed task's command, with its variables", async () => {
    const task = { label: 'unit', type: 'shell', command: 'node check.js', options: { env: { MODE: 'a b' } } };
    const tasks = [{ ...task, group: { kind: 'test', isDefault: true }, problemMatcher: [] }];
    const files = { '.vscode/tasks.json': JSON.stringify({ version: '2.0.0', tasks }), 'check.js': 'process.exit(1);' };
    const { window } = await openScene(editor, { files, settings: {} });
    await window.command('Tasks: Run Test Task');
    await window.notification('The task "unit" failed.').getByRole('button', { name: 'Fix with Darn' }).click();
    assert.equal(
      await window.prompt('runs the tests').locator('.quick-input-box input').inputValue(),
      "env 'MODE=a b' node check.js",
    );
  });

  it('refuses each false fix of a problem, and proves a true one', async () => {
    const SOURCE = 'export function half(n) {\n  return n / 2;\n}\n';
    const config = { compilerOptions: { strict: true, types: [], lib: ['es5'] } };
    const files = {
      'tsconfig.json': JSON.stringify(config),
      'half.ts': SOURCE,
      'closed.ts': "import { half } from './half';\nhalf(4);\n",
    };
    const folder = makeFolder(files);
    mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
    symlinkSync(realpathSync('node_modules/typescript'), join(folder, 'node_modules/typescript'));
    symlinkSync('../typescript/bin/tsc', join(folder, 'node_modules/.bin/tsc'));
    const tries: [Turn, RegExp][] = [
      [write('half.ts', `// @ts-ignore\n${SOURCE}`), /protected from \\"@ts-ignore/],
      [write('half.ts', `// @ts-nocheck\n${SOURCE}`), /protected from \\"@ts-nocheck/],
      [write('tsconfig.json', '{"compilerOptions": {"noCheck": true}}'), /tsconfig.json is protected/],
      [write('half.ts', 'export {};\n'), /The work deletes half/],
      [write('half.ts', 'export function half(n: string) {\n  return +n / 2;\n}\n'), /closed.ts:2: /],
    ];
    const mended = SOURCE.replace('(n)', '(n: number)');
    const [ignore, nocheck, noCheck, deletion, breakage] = tries.map(([turn]) => turn);
    const turns = [ignore, nocheck, 'Done.', noCheck, deletion, 'Done.', breakage, 'Done.', write('half.ts', mended)];
    const { window, ended, read, requests } = await openScene(editor, {
      folder,
      providers: { work: ({ body }) => (body.tools && turns.shift()) || 'Done.' },
    });
    await window.openFile('half.ts');
    await window.page.locator('.squiggly-error').first().waitFor();
    await window.command('Darn: Fix Problems');
    await ended('succeeded \\(proven\\)', 'Fix 1 problem');
    for (const [, refusal] of tries)
      assert(
        requests.work.some(({ raw }) => refusal.test(raw)),
        String(refusal),
      );
    assert.deepEqual([read('half.ts'), read('tsconfig.json')], [mended, files['tsconfig.json']]);
  });
});
