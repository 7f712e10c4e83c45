import assert from 'node:assert/strict';
import { useEditor } from '../support/editor';
import { write } from '../support/play';
import { inOrder } from '../support/scripted-server';
import { OLD_FAILURE, project, rewriting, sumBy, tested } from '../support/suites';
import { openScene } from './scene';

describe('a verdict in the editor', () => {
  const editor = useEditor({ shareWindow: true, viewport: { width: 1280, height: 1100 } });

  it('names its tests, opens them, and keeps the proven files at once', async () => {
    const scene = await openScene(editor, {
      providers: { work: inOrder(write('notes.md', 'Notes.\n'), 'Done.', ...rewriting({ 'sum.js': sumBy('+') })) },
      steps: [
        { id: 'notes', agent: 'writer', prompt: 'Take notes.' },
        { ...tested, id: 'mend', needs: 'notes', expect: 'no-worse' },
      ],
      files: { ...project('-'), ...OLD_FAILURE, 'a.js': '' },
    });
    const { window } = scene;
    await scene.run();
    await scene.ended('1 not checked · succeeded');
    assert.ok(await window.isLegible(window.row('Runs', /^Job/), '1 not checked'));
    await window.row('Runs', /^Already failingis old/).waitFor();
    await window.row('Runs', /^Fixedadds/).click();
    await window.page.locator('.tab.active', { hasText: 'sum.test.js' }).waitFor();
    await window.statusItem(/Ln 4, Col 1/).waitFor();

    await window.inlineAction(window.row('Runs', /^Changes2 files/), 'Keep Proven Files');
    await window.row('Runs', /^sum\.jskept · proven/).waitFor();
    assert.deepEqual((await window.rows('Runs')).at(-2), { label: 'notes.md', description: 'created · not checked' });

    await window.command('Darn: Show Report');
    await window.webview().getByText('1 proven, 1 not checked. Read what is not proven.').waitFor();
    await window.webview().getByRole('button', { name: 'is old' }).click();
    await window.page.locator('.tab.active', { hasText: 'old.test.js' }).waitFor();
  });
});
