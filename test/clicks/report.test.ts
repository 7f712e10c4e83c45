import assert from 'node:assert/strict';
import manifest from '../../package.json';
import { type EditorWindow, useEditor } from '../support/editor';
import { until } from '../support/editor-until';
import { buggy, checked, fix } from '../support/play';
import { faults, inOrder } from '../support/scripted-server';
import { openScene } from './scene';

const HOSTILE = '<img src=x onerror=alert(1)> $(alert) [x](command:workbench.action.quit)';

async function openReport(window: EditorWindow) {
  const { title } = manifest.contributes.commands.find(({ command }) => command === 'darn.showReport');
  await window.command(`Darn: ${title}`);
  await window.webview().locator('h1').waitFor();
  return window.webview();
}

describe('the run report', () => {
  const editor = useEditor();

  it('shows the steps, a wait, a model switch and a repair with its evidence, and exports them', async () => {
    const { window, run, ended } = await openScene(editor, {
      providers: { work: inOrder(faults.outage, faults.quota), spare: inOrder('It looks right to me.', fix) },
      steps: [
        { id: 'fix', ...checked },
        { id: 'broken', needs: ['fix'], run: 'exit 3', maxRepairs: 0 },
        { id: 'after', needs: ['broken'], run: 'exit 0' },
      ],
      files: buggy,
    });
    await run();
    await ended('failed');
    const report = await openReport(window);
    for (const [step, status] of Object.entries({ fix: 'done', broken: 'failed', after: 'skipped' }))
      await report.locator(`.step.${status}`, { hasText: step }).waitFor();
    const marks = await report
      .locator('.timeline [data-key=fix] .track > *')
      .evaluateAll((all) => all.map((mark) => mark.className));
    assert.deepEqual(marks, ['bar failed', 'wait', 'switch', 'bar done']);
    assert.match(await report.locator('.unit').first().innerText(), /^broken/);

    const unit = report.locator('.unit[data-key=fix]');
    assert.match(
      await unit.innerText(),
      /from work\/coder to spare\/coder[^]*process-error[^]*re-prompt.*succeeded.*220 tokens/,
    );
    await unit.getByText('Check output').click();
    await unit.locator('pre', { hasText: 'add gave 1' }).first().waitFor();
    await unit.getByText('Conversation').first().click();
    await unit.locator('pre', { hasText: 'It looks right to me.' }).waitFor();

    await report.locator('.step.failed').press('Enter');
    await unit.waitFor({ state: 'detached' });
    await report.getByRole('button', { name: 'Show All Steps' }).press('Space');
    await unit.waitFor();

    await report.getByRole('button', { name: 'Export as Markdown' }).click();
    await window.page.locator('.view-line', { hasText: /Job.*failed/ }).waitFor();
    await openReport(window);
    assert.equal(await window.page.locator('.tab', { hasText: 'Report: Job' }).count(), 1);
  });

  it('shows the rest of a long list on request', async () => {
    const files = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`in/${n + 10}.bin`, '\0']));
    const { window, run, ended } = await openScene(editor, {
      steps: [{ id: 'each', forEach: 'in/*', run: 'exit 0' }],
      files: { ...files, 'in/a.txt': '' },
    });
    await run();
    await ended('succeeded');
    const list = (await openReport(window)).getByRole('region', { name: 'Passed over' });
    await list.getByRole('button', { name: 'Show All' }).press('Enter');
    await list.getByText('in/69.bin').waitFor();
    assert.equal(await list.locator('li').count(), 60);
  });

  it("shows a model's text and a file's name as plain text", async () => {
    const name = process.platform === 'win32' ? '$(alert) [x](y).txt' : `${HOSTILE}.txt`;
    const { window, run, ended } = await openScene(editor, {
      providers: { work: inOrder({ ...faults.outage, error: { message: HOSTILE } }, HOSTILE) },
      steps: [{ id: 'each', agent: 'writer', forEach: 'in/*', prompt: 'Look.', check: 'exit 1', maxRepairs: 0 }],
      files: { [`in/${name}`]: 'text' },
    });
    await run();
    await ended('failed');
    const report = await openReport(window);
    for (const fold of ['Provider’s reply', 'Conversation']) {
      await report.getByText(fold).click();
      await report.getByRole('region', { name: fold }).filter({ hasText: HOSTILE }).waitFor();
    }
    for (const place of ['.timeline .name', '.unit > summary'])
      await report.locator(place, { hasText: name }).waitFor();
    assert.equal(await report.locator('main :is(img, a, script, .codicon)').count(), 0);
  });

  // This leaves the window low, so it goes last.
  it('follows a run without losing the focus, the scroll position or an open section', async () => {
    let release: (answer: string) => void;
    const held = new Promise<string>((resolve) => (release = resolve));
    const { window, run, requests } = await openScene(editor, {
      providers: { work: ({ number }) => ['Nothing to do.', fix, 'Done.'][number - 1] ?? held },
      steps: [
        { id: 'fix', ...checked },
        { id: 'late', needs: ['fix'], agent: 'ask', prompt: 'Sum it up.', maxRepairs: 0 },
      ],
      files: buggy,
    });
    await window.page.setViewportSize({ width: 1280, height: 600 });
    await run();
    await until(() => requests.work.length === 4);
    const report = await openReport(window);
    await report.locator('.step.running', { hasText: 'late' }).waitFor();
    const summary = report.locator('.unit[data-key=fix]').getByText('Check output');
    await summary.press('Enter');
    const output = report.locator('pre', { hasText: 'add gave 1' });
    await output.evaluate((pre) => pre.scrollIntoView({ block: 'center' }));
    const top = () => output.evaluate((pre) => pre.getBoundingClientRect().top);
    const before = await top();

    // An empty answer fails the unit, which then goes above the one being read.
    release('');
    await report.locator('.status.failed').waitFor();
    assert.match(await report.locator('.unit').first().innerText(), /^late/);
    assert.ok(await output.isVisible());
    assert.ok(await summary.evaluate((element) => element === document.activeElement));
    assert.ok(Math.abs((await top()) - before) < 2, `It moved from ${before} to ${await top()}.`);
  });
});
