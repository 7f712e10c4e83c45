// Makes the pictures in docs/images. The editor, Darn and the tests are real; the two models are scripted.
// With a folder as its argument, it puts every screen there instead, in each theme.
import { join } from 'node:path';
import { root } from '../launch/project.mjs';
import { copyExample, type Editor, startEditor } from '../support/editor';
import { removeFolders } from '../support/folders';
import { faults, inOrder, type SeenRequest, type Turn } from '../support/scripted-server';
import { openScene } from './scene';

const IN_DOCS = ['approval', 'review', 'report'];
const LESSON = {
  title: 'Read a field from its object',
  applicableDomains: ['javascript'],
  description: 'A bare quantity is not defined in the loop over a cart. Write item.quantity.',
};

async function main(folder?: string) {
  const editor = await startEditor({ settings: { 'editor.minimap.enabled': false, 'darn.repair.mode': 'prompt' } });
  try {
    for (const theme of folder ? (['dark', 'light', 'contrast'] as const) : (['dark'] as const)) {
      await tour(editor, theme, (name) => {
        if (folder) return join(folder, `${name}-${theme}.png`);
        return IN_DOCS.includes(name) ? join(root, 'docs', 'images', `${name}.png`) : undefined;
      });
      await editor.closeWindows();
    }
  } finally {
    await editor.stop();
    removeFolders();
  }
}

async function tour(
  editor: Editor,
  theme: 'dark' | 'light' | 'contrast',
  pathOf: (name: string) => string | undefined,
) {
  const folder = copyExample();
  const edit = (old_text: string, new_text: string): Turn => ({
    tools: [
      ['read_file', { path: 'src/cart.js' }],
      ['edit_file', { path: 'src/cart.js', old_text, new_text }],
    ],
  });
  const fixing = inOrder(edit('+ item.quantity', '* quantity'), 'Done.', edit('* quantity', '* item.quantity'));
  const spare = (seen: SeenRequest) => (seen.raw.includes('Answer exactly') ? JSON.stringify([LESSON]) : fixing(seen));
  const price = { input: 3, output: 15 };
  const { window, ended } = await openScene(editor, {
    folder,
    theme,
    viewport: { width: 1200, height: 780 },
    providers: { work: () => faults.quota, spare },
    config: { learn: true, modelOptions: { 'work/coder': { price }, 'spare/coder': { price } } },
  });
  const { page } = window;
  async function shoot(name: string) {
    const path = pathOf(name);
    await page.mouse.move(650, 770);
    // Lets the views' last redraw and the fading of hovers end.
    await page.waitForTimeout(1500);
    if (path) await window.screenshot(path);
  }

  const sash = (await page.locator('.part.sidebar').boundingBox())!;
  await page.mouse.move(sash.x + sash.width, 400);
  await page.mouse.down();
  await page.mouse.move(430, 400);
  await page.mouse.up();
  await window.command('Welcome: Open Walkthrough');
  await window.pick('Get Started with Darn');
  await page.locator('.getting-started-step', { hasText: 'Choose a model' }).waitFor();
  await window.command('Darn: Choose Models');
  await window.pickRow('work/scripted').waitFor();
  await shoot('start');
  await page.keyboard.press('Escape');
  await window.command('View: Close All Editors');

  await window.openFile('src/cart.js');
  await window.command('Darn: Fix Failing Tests');
  await window.answer('runs the tests');
  const switching = await window.modal();
  await shoot('approval');
  await switching.click('Approve');
  await page.locator('.monaco-dialog-box', { hasText: 'Repair this failure?' }).waitFor();
  await (await window.modal()).click('Show Details');
  await window.row('Runs', 'Repair this failure?').waitFor();
  await shoot('details');
  await window.inlineAction(window.row('Runs', 'Repair this failure?'), 'Approve');
  await ended('succeeded', 'Fix failing tests');
  await window.row('Lessons', LESSON.title).click();
  await shoot('lesson');

  await window.command('Notifications: Clear All Notifications');
  await window.command('View: Close All Editors');
  await window.command('Darn: Review Changes');
  await page.locator('.multiDiffEntry .editor.modified .view-line', { hasText: 'quantity;' }).first().click();
  await shoot('review');
  await window.command('Darn: Show Report');
  await window.webview().getByText('switch-model').first().waitFor();
  await shoot('report');
}

void main(process.argv[2]);
