// Makes the pictures in docs/images. The editor, Darn and the tests are real; the models are scripted.
// With a folder as its argument, it puts every screen there instead: in the themes named after it, or in all.
import { join } from 'node:path';
import { root } from '../launch/project.mjs';
import { copyExample, type Editor, type EditorWindow, startEditor } from '../support/editor';
import { makeFolder, removeFolders, writeFiles } from '../support/folders';
import { faults, inOrder, type SeenRequest } from '../support/scripted-server';
import { openScene } from './scene';
import { each, editCart, rewrite, write } from './turns';

type Theme = 'dark' | 'light' | 'contrast';
type Shoot = (window: EditorWindow, name: string) => Promise<void>;

const IN_DOCS = ['models', 'approval', 'hunks', 'review', 'report', 'trial'];
const LESSON = {
  title: 'Read a field from its object',
  applicableDomains: ['javascript'],
  description: 'A bare quantity is not defined in the loop over a cart. Write item.quantity.',
};
const price = { input: 3, output: 15 };
const modelOptions = { 'work/coder': { price }, 'spare/coder': { price } };

async function main(folder?: string, ...themes: string[]) {
  const editor = await startEditor({
    viewport: { width: 1200, height: 780 },
    extensions: [join(__dirname, 'extensions', 'test-runner')],
  });
  try {
    for (const theme of themes.length > 0 ? themes : folder ? ['dark', 'light', 'contrast'] : ['dark']) {
      const shoot: Shoot = async (window, name) => {
        if (name !== 'testing') await window.page.mouse.move(650, 770);
        // Lets the views' last redraw and the fading of hovers end.
        await window.page.waitForTimeout(1200);
        if (folder) await window.screenshot(join(folder, `${name}-${theme}.png`));
        else if (IN_DOCS.includes(name)) await window.screenshot(join(root, 'docs', 'images', `${name}.png`));
      };
      await fixTheExample(editor, theme as Theme, shoot);
      await migrate(editor, theme as Theme, shoot);
      if (folder) await failInABatch(editor, theme as Theme, shoot);
      if (folder) await loosenATest(editor, theme as Theme, shoot);
    }
  } catch (error) {
    await editor.windows.at(-1)?.screenshot(join(root, '.vscode-test', 'failures', 'screenshots.png'));
    throw error;
  } finally {
    await editor.stop();
    removeFolders();
  }
}

async function fixTheExample(editor: Editor, theme: Theme, shoot: Shoot) {
  const fixing = inOrder(editCart('+ item.quantity', '* quantity'), 'Done.', editCart('* quantity', '* item.quantity'));
  const spare = (seen: SeenRequest) => (seen.body.tools ? fixing(seen) : JSON.stringify([LESSON]));
  const { window, ended } = await openScene(editor, {
    folder: copyExample(),
    theme,
    providers: { work: () => faults.quota, spare },
    config: { learn: true, mode: 'prompt', modelOptions },
  });
  const { page } = window;
  await window.openFile('src/cart.js');
  await window.command('Darn: Manage Models');
  await window.prompt('fallback 1').waitFor();
  await page.keyboard.press('ArrowDown');
  await shoot(window, 'models');
  await window.pickByKeys('fallback 1', 'Add a fallback');
  await window.pickRow('work/scripted').waitFor();
  await shoot(window, 'add-model');
  await window.pickByKeys('Add a Fallback', 'Add a server');
  await window.answer("server's address", 'not an address');
  await shoot(window, 'add-server');
  await page.keyboard.press('Escape');
  await window.prompt('Add a Fallback').press('Escape');
  await window.pickByKeys('fallback 1', 'Done');

  await window.command('Testing: Focus on Test Explorer View');
  await page.locator('.test-explorer .monaco-list-row').first().waitFor();
  await window.command('Test: Run All Tests');
  await page.locator('.test-explorer .monaco-list-row[aria-label*="(Failed)"]').click();
  await shoot(window, 'testing');
  await page.keyboard.press('Control+J');
  await window.tidy();
  await window.openDarn();

  await window.openFile('src/cart.js');
  await window.command('Darn: Fix Failing Tests');
  await window.answer('runs the tests');
  const switching = await window.modal();
  await shoot(window, 'switch');
  await switching.click('Approve');
  await window.modal('Repair this failure?');
  await shoot(window, 'approval');
  await page.keyboard.press('Enter');
  await window.row('Runs', 'Repair this failure?').waitFor();
  await shoot(window, 'details');
  await window.inlineAction(window.row('Runs', 'Repair this failure?'), 'Approve');
  await ended('succeeded', 'Fix failing tests');
  await window.tidy();
  await window.command('Darn: Go to Next Change to Review');
  await page.locator('.codelens-decoration a', { hasText: 'Keep' }).waitFor();
  await shoot(window, 'hunks');
  await window.tidy();
  await window.command('Darn: Review Changes');
  await page.locator('.multiDiffEntry .view-line', { hasText: 'quantity;' }).first().waitFor();
  await shoot(window, 'review');
  await window.command('Darn: Show Report');
  await window.webview().getByText('switch-model').first().waitFor();
  await shoot(window, 'report');
  await window.tidy();
  await window.row('Lessons', LESSON.title).click();
  await page.locator('.codelens-decoration a', { hasText: 'Pin' }).waitFor();
  await shoot(window, 'lesson');
}

async function migrate(editor: Editor, theme: Theme, shoot: Shoot) {
  const names = Array.from({ length: 40 }, (_, n) => `docs/page-${10 + n}.txt`);
  const check =
    'if (/1[13]/.test(process.argv[2])) console.log(`${process.argv[2]}:3: error MD042: An empty link.`), process.exit(1);';
  const { window, ended } = await openScene(editor, {
    folder: join(makeFolder(), 'manual'),
    theme,
    providers: { work: rewrite },
    config: { modelOptions, maxRepairs: 0 },
    files: { ...Object.fromEntries(names.map((name) => [name, 'old\n'])), 'check.js': check },
  });
  await window.command('Darn: Run on Each File');
  await window.answer('Which files?', 'docs');
  await window.answer('What should be done', 'Use the new links.');
  await window.answer('checks each file', 'node check.js {{file.path}}');
  const forecast = await window.modal();
  await shoot(window, 'forecast');
  await forecast.click('Try on 5 Files');
  await ended('tried 5 of 40', 'Each file');
  await window.command('Darn: Show Report');
  await window.webview().getByText('MD042').first().waitFor();
  await window.notification('35 files left').waitFor();
  await shoot(window, 'trial');
  await window.command('Darn: Run the Rest');
  await window.pickRow('On a new branch').waitFor();
  await shoot(window, 'rest');
}

async function failInABatch(editor: Editor, theme: Theme, shoot: Shoot) {
  const check =
    "if (process.argv[2].includes('legacy')) throw new SyntaxError('Unexpected token in ' + process.argv[2]);";
  const names = ['intro', 'usage', 'limits', 'legacy/setup', 'fine'].map((name) => `docs/${name}.txt`);
  const { window, root, run, ended } = await openScene(editor, {
    theme,
    providers: { work: (seen) => (seen.raw.includes('Change docs/fine') ? 'It is up to date.' : rewrite(seen)) },
    config: { modelOptions },
    steps: [{ ...each, check: 'node check.js {{file.path}}', maxRepairs: 0 }],
    files: { ...Object.fromEntries(names.map((name) => [name, 'old\n'])), 'check.js': check },
  });
  await run();
  await ended('failed');
  await shoot(window, 'failed');
  await window.command('Darn: Keep File');
  await window.pickByKeys('docs/limits.txt', 'docs/intro.txt');
  writeFiles(root, { 'docs/usage.txt': 'mine\n' });
  await window.command('View: Show Explorer');
  await window.openFile('docs/limits.txt');
  await shoot(window, 'explorer');
  await window.command('Darn: Undo Run');
  await window.modal();
  await shoot(window, 'undo');
}

async function loosenATest(editor: Editor, theme: Theme, shoot: Shoot) {
  const test = (claim: string) => `require('node:test').test('adds', () => require('node:assert')(${claim}));\n`;
  const loosening = write('test/sum.test.js', test("require('../sum')"));
  const { window, run } = await openScene(editor, {
    theme,
    providers: { work: inOrder(loosening) },
    config: { modelOptions, mode: 'prompt' },
    steps: [{ id: 'mend', agent: 'writer', prompt: 'Mend sum.', check: 'node --test', testEdits: 'review' }],
    files: {
      'sum.js': 'module.exports = (a, b) => a - b;\n',
      'test/sum.test.js': test("require('../sum')(1, 2) === 3"),
    },
  });
  await run();
  await window.modal();
  await shoot(window, 'overrule');
}

void main(...process.argv.slice(2));
