import assert from 'node:assert/strict';
import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { useEditor } from '../support/editor';
import { until } from '../support/editor-until';
import { makeFolder } from '../support/folders';
import { git, makeRepository } from '../support/git';
import type { SeenRequest, Turn } from '../support/scripted-server';
import { openScene } from './scene';
import { write } from './turns';

const isAnswered = ({ body }: SeenRequest) => body.messages.at(-1)!.role === 'tool';

describe("a night's work in the editor", () => {
  const editor = useEditor({ viewport: { width: 1400, height: 1000 } });

  it('takes five tickets from a Markdown file to a merged branch', async () => {
    const list = ['ash', 'elm', 'oak', 'yew', 'fir'].map((tree) => `- [ ] Plant ${tree}\r\n`).join('');
    const scripts = { test: 'node --version' };
    const folder = makeRepository({
      'TODO.md': `# Tonight\r\n\r\n${list}`,
      'package.json': JSON.stringify({ scripts }),
    });
    const work = (seen: SeenRequest): Turn => {
      const tree = /Plant (\w+)/.exec(seen.raw)![1];
      if (seen.raw.includes('Water it')) return 'GIVE UP: No water.';
      if (tree === 'elm') return 'GIVE UP: There is no room.';
      return isAnswered(seen) ? 'Done.' : write(`${tree}.txt`, 'tree\n');
    };
    const { window, read, requests } = await openScene(editor, {
      folder,
      providers: { work },
      config: { maxRepairs: 0 },
    });
    await window.openFile('TODO.md');
    await window.command('Darn: Run Backlog');
    await (await window.modal('Run on 5 tickets?')).click('Run');
    await window.notification('4 of 5 have a branch').getByRole('button', { name: 'Show Report' }).click();
    const row = (name: string) => window.webview().getByRole('row', { name });
    await row('Plant elm').getByText('gave up: There is no room.').waitFor();

    await row('Plant oak').getByRole('button', { name: 'Merge' }).click();
    await (await window.modal('Merge darn/plant-oak?')).click('Merge');
    await row('Plant oak')
      .getByText(/merged/)
      .waitFor();
    assert.deepEqual([read('oak.txt'), git(folder, 'log', '-1', '--format=%s')], ['tree\n', 'Plant oak']);
    await window.inlineAction(window.row('Runs', /^Plant yew/), 'Discard Branch');
    await (await window.modal('Discard darn/plant-yew?')).click('Discard');
    await window.row('Runs', /^Plant yewdiscarded/).waitFor();
    assert.equal(git(folder, 'branch', '--list', 'darn/plant-yew'), '');

    await window.row('Runs', /^Plant ashchecked · 1 file \+1 -0/).click();
    await window.page.locator('.tab.active', { hasText: 'Darn branch: Plant ash' }).waitFor();
    await window.inlineAction(window.row('Runs', /^Plant ash/), 'Follow Up on Branch');
    await window.answer('What should be done next', 'Water it');
    await until(() => requests.work.some(({ raw }) => /which was for: Plant ash.*Water it/.test(raw)));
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
