// Measures activation, and the longest pause of the extension host around a run of 10,000 units.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startEditor } from '../support/editor';
import { makeFolder, removeFolders } from '../support/folders';
import { openScene } from './scene';

const UNITS = 10_000;

async function main() {
  const file = join(makeFolder(), 'pauses.txt');
  const editor = await startEditor({ env: { PAUSES_FILE: file }, extensions: [join(__dirname, 'pause-meter')] });

  async function measure(what: string, work: () => Promise<unknown>) {
    writeFileSync(file, '');
    await work();
    const pauses = readFileSync(file, 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((line) => line.split(' ').map(Number));
    const longest = pauses
      .sort(([a], [b]) => b - a)
      .slice(0, 3)
      .map(([ms, cpu]) => `${ms} ms (${cpu} ms of processor)`);
    console.log(`${what}: longest pauses ${longest.join(', ') || 'under 10 ms'}`);
  }

  try {
    const files = Object.fromEntries(Array.from({ length: UNITS }, (_, n) => [`in/${n % 100}/${n}.txt`, `${n}\n`]));
    const steps = [{ id: 'each', agent: 'ask', forEach: 'in/**/*', concurrency: 16, prompt: '{{file.text}}' }];
    const { window, run, ended } = await openScene(editor, { providers: { work: () => 'Done.' }, steps, files });
    window.page.setDefaultTimeout(900_000);
    // The editor's own extensions pause it as they load.
    await window.page.waitForTimeout(10_000);
    await measure('Starting the run', async () => {
      await run();
      await window.row('Runs', /each.*\d\d\/10000/).click();
    });
    await measure('The run, with its units in sight', () => ended('succeeded'));

    // With the Explorer in front, the reloaded window loads nothing of Darn's until it is asked to.
    await window.command('View: Show Explorer');
    await window.page.waitForTimeout(6000);
    await window.reload();
    await window.command('Developer: Show Running Extensions');
    const row = window.page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: /^Darn/ });
    console.log(await row.locator('.activation-time').innerText());
    await window.page.waitForTimeout(10_000);
    await measure('Opening the side bar and reading the journal', async () => {
      await window.openDarn();
      await ended('succeeded');
    });
  } finally {
    await editor.stop();
    removeFolders();
  }
}

void main();
