// A real agent's request, approved in a real editor. See docs/architecture.md for the command.
import assert from 'node:assert/strict';
import { openScene } from '../clicks/scene';
import { useEditor } from '../support/editor';
import { REAL_AGENTS } from './real-agents';
import { startRealAgent } from './stand-in';

const name = process.env.DARN_TEST_AGENT ?? 'gemini-cli';

describe(`${name} in the editor`, () => {
  const editor = useEditor({ settings: { 'darn.repair.mode': 'prompt' } });

  it('runs a command once it is approved in the modal', async () => {
    const moves = [REAL_AGENTS[name].shell('cp a.txt b.txt')];
    const real = await startRealAgent(name, () => moves.shift() ?? 'Copied.');
    const { window, run, ended, read } = await openScene(editor, {
      steps: [{ id: 'copy', agent: 'writer', prompt: 'Copy a.txt.' }],
      files: { 'a.txt': 'text' },
      config: { providers: { real: real.provider }, models: ['real/default'] },
    });
    await run();
    const modal = await window.modal();
    assert.match(`${modal.message} ${modal.detail}`, /cp a\.txt b\.txt/);
    assert.throws(() => read('b.txt'), /ENOENT/);
    await modal.click('Approve');
    await ended('succeeded');
    assert.equal(read('b.txt'), 'text');
    real.close();
  });
});
