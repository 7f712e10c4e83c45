import assert from 'node:assert/strict';
import { listPipelines } from '../../src/core/pipeline/catalog';
import { useEditor } from '../support/editor';
import { openScene } from './scene';

describe('Darn: New Pipeline', () => {
  const editor = useEditor({ shareWindow: true });

  it('writes valid pipelines from templates, and refuses a name that is taken', async () => {
    const files = { '.darn/pipelines/mine.yml': 'steps: [{ id: a, run: exit 0 }]' };
    const { window, root, read } = await openScene(editor, { files });
    async function create(template: string, ...names: string[]) {
      await window.command('Darn: New Pipeline');
      await window.pick(template);
      for (const name of names) await window.answer('New Pipeline', name);
    }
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
      ['Fix failing tests', 'mine', 'Tidy: ../$& #1'],
    );
    assert.equal(read('.darn/pipelines/mine.yml'), files['.darn/pipelines/mine.yml']);
  });

  it('runs a pipeline from its lens', async () => {
    const { window, ended } = await openScene(editor, { steps: [{ id: 'a', run: 'exit 0' }] });
    await window.openFile('.darn/pipelines/job.yaml');
    await window.page.locator('.codelens-decoration a', { hasText: 'Run Pipeline' }).click();
    await ended('succeeded');
  });
});
