import assert from 'node:assert/strict';
import { useEditor } from '../support/editor';
import { until } from '../support/editor-until';
import { writeFiles } from '../support/folders';
import { commitAll, git } from '../support/git';
import type { SeenRequest, Turn } from '../support/scripted-server';
import { openScene } from './scene';
import { each, rewrite, write } from './turns';

describe('a migration and a backlog in the editor', () => {
  const editor = useEditor({ viewport: { width: 1280, height: 1100 } });
  const NAMES = [...'abcdefghijkl'].map((letter) => `${letter}.txt`);
  const files = {
    ...Object.fromEntries(NAMES.map((name) => [name, 'old\n'])),
    'check.js': `if (require('fs').readFileSync(process.argv[2], 'utf8') !== 'new\\n') {
      console.log(process.argv[2] + '(1,1): error TS2345: Not new.');
      process.exit(1);
    }`,
  };
  /** Gets b.txt and c.txt wrong until it is told to take care. */
  const careless = (seen: SeenRequest) => {
    const hard = /Change ([bc]\.txt)/.exec(seen.raw)?.[1];
    const isWrong = hard && !seen.raw.includes('with care') && seen.body.messages.at(-1)!.role !== 'tool';
    return isWrong ? write(hard, 'wrong\n') : rewrite(seen);
  };

  /** With `commit`, git lists the files. */
  async function tried(work: typeof rewrite, commit?: (root: string) => void) {
    const config = { maxRepairs: 0, modelOptions: { 'work/coder': { price: { input: 1000, output: 0 } } } };
    const scene = await openScene(editor, { providers: { work }, files, config });
    commit?.(scene.root);
    await scene.window.command('Darn: Run on Each File');
    await scene.window.answer('Which files?', commit ? '$ git ls-files "*.txt"' : '*.txt');
    await scene.window.answer('What should be done', 'Renew all of its text.');
    await scene.window.answer('checks each file', 'node check.js {{file.path}}');
    await (
      await scene.window.modal(commit ? 'Run on all that is listed?' : 'Run on 12 files?')
    ).click('Try on 5 Files');
    await scene.ended('tried 5 of 12', 'Each file');
    return { ...scene, renewed: () => NAMES.filter((name) => scene.read(name) === 'new\n').length };
  }

  it('tries five files, forecasts the rest, takes a new prompt and runs the rest', async () => {
    const { window, ended, renewed } = await tried(careless);
    const toast = window.notification('its text: 3 passed, 2 failed (2 files: TS2345), with 7 files left.');
    assert.match(await toast.innerText(), /\$2\.40.*7 passing \(60%\)/);
    assert.ok(await window.isLegible(window.row('Runs', /^Each file/), 'tried 5 of 12'));
    await window.row('Runs', /^7 files leftabout \$1\.40/).waitFor();
    await window.inlineAction(window.row('Runs', /^2 files: TS2345/), 'Retry Failed');
    await window.row('Gate', '14 calls').waitFor();
    await ended('tried 5 of 12', 'Each file');
    assert.equal(renewed(), 3);

    await window.inlineAction(window.row('Runs', /^7 files left/), 'Edit Prompt');
    await window.answer('What should be done', 'Renew it with care.');
    await window.notification('8 passed, with 4 files left.').getByRole('button', { name: 'Run the Rest' }).click();
    await window.pickByKeys('On a new branch', 'Here');
    await ended('succeeded', 'Each file: Renew it');
    assert.equal(renewed(), 12);
    assert.equal(await window.row('Runs', /^Changes12 files/).getAttribute('aria-expanded'), 'false');
  });

  it("sweeps a command's list on a branch without touching or marking the files, and undoes the branch", async () => {
    const { window, root, renewed } = await tried(rewrite, commitAll);
    await window.command('Darn: Run the Rest');
    await window.pickByKeys('Here', 'On a new branch');
    await window.answer('A name for the new branch', 'main');
    await window.answer(/exists/, 'renew');
    await window.notification('changed 12 files on the branch renew').waitFor();
    await window.row('Runs', /^Each file.*on renew$/).waitFor();
    await window.row('Runs', /^Review 5 files$/).waitFor();
    assert.deepEqual(
      [git(root, 'rev-list', '--count', 'main..renew'), git(root, 'branch', '--show-current'), renewed()],
      ['12', 'main', 5],
    );
    await window
      .notification("The trial's changes to 5 files")
      .getByRole('button', { name: 'Undo the Trial' })
      .waitFor();
    const decisions = window.page.locator('.editor-actions').getByRole('button', { name: /^(Keep|Revert) File/ });
    await window.inlineAction(window.row('Runs', /^Changes12 files · on renew/), 'Review Changes');
    await window.page.locator('.multiDiffEntry .view-line', { hasText: 'new' }).first().click();
    assert.equal(await decisions.count(), 0);
    await window.tidy();
    await window.row('Runs', /^Changes12 files · on renew/).click();
    await window.row('Runs', /^a\.txtchanged/).click();
    await window.page
      .locator('.editor-instance > .monaco-diff-editor .view-line', { hasText: 'new' })
      .first()
      .waitFor();
    assert.equal(await decisions.count(), 0);

    await window.tidy();
    await window.command('Darn: Revert File');
    await window.prompt('e.txt').waitFor();
    assert.equal(await window.pickRow('f.txt').count(), 0);
    await window.page.keyboard.press('Escape');
    await window.inlineAction(window.row('Runs', /^Changes12 files · on renew/), 'Undo Run');
    await (await window.modal('Take 12 commits off the branch renew?')).click('Undo Run');
    await window.notification('Deleted the branch renew.').waitFor();
    assert.deepEqual([git(root, 'branch', '--list', 'renew'), renewed()], ['', 5]);
  });

  it('draws the stages, retries a group with a hint on another model, and takes an edited pipeline', async () => {
    const step = { ...each, check: ['exit 0', 'node check.js {{file.path}}'], maxRepairs: 0 };
    const providers = { work: careless, strong: careless };
    const { window, root, ended, read, requests } = await openScene(editor, { providers, files, steps: [step] });
    await window.inlineAction(window.row('Pipelines', 'Job'), 'Try Pipeline on 5 Files');
    await window.row('Runs', /^Stages12 › 5 › 5 › 3/).waitFor();
    await window.notification('with 7 files left').getByRole('button', { name: 'Show Report' }).click();
    const report = window.webview();
    await report.getByRole('button', { name: 'Retry 2 files: TS2345' }).press('Enter');
    await window.answer('A hint for the agent', 'Do it with care.');
    await window.pickByKeys('strong/coder', 'strong');
    await report.getByText('5 done, 0 failed, 7 left').waitFor();
    await report.getByText('strong/coder: solved 2 of 2').waitFor();
    assert.equal(requests.strong.length, 4);

    await window.command('Darn: Edit Prompt');
    await window.page.locator('.tab.active', { hasText: 'job.yaml' }).waitFor();
    const column = read('.darn/pipelines/job.yaml').indexOf('"Change') + 1;
    await window.statusItem(`Ln 1, Col ${column}`).waitFor();
    const steps = [{ ...step, prompt: `${step.prompt} Be brief.` }];
    writeFiles(root, { '.darn/pipelines/job.yaml': JSON.stringify({ name: 'Job', steps }) });
    await window.notification('Change the prompt').getByRole('button', { name: 'Try 5 More' }).click();
    await (await window.modal("The pipeline's file has changed.")).click('Use the New File');
    await until(() => requests.work.at(-1)!.raw.includes('Be brief.'));
    await ended('tried 10 of 12');
  });

  it('names the branch of a run that failed in part, with the commits that it has', async () => {
    const { window, root } = await openScene(editor, {
      providers: { work: careless },
      files,
      config: { maxRepairs: 0 },
    });
    commitAll(root);
    await window.command('Darn: Run on Each File');
    await window.answer('Which files?', '[abd].txt');
    await window.answer('What should be done', 'Renew it.');
    await window.answer('checks each file', 'node check.js {{file.path}}');
    await (await window.modal('Run on 3 files?')).click('Run on a Branch');
    await window.answer('A name for the new branch', 'partly');
    await window.notification(/b\.txt" failed.*The branch partly has 2 commits from this run\./).waitFor();
    assert.equal(git(root, 'rev-list', '--count', 'HEAD..partly'), '2');
  });

  it('takes five tickets from a Markdown file to a merged branch', async () => {
    const list = ['ash', 'elm', 'oak', 'yew', 'fir'].map((tree) => `- [ ] Plant ${tree}\r\n`).join('');
    const scripts = { test: 'node --version' };
    const files = {
      'TODO.md': `# Tonight\r\n\r\n${list}`,
      'package.json': JSON.stringify({ scripts }),
    };
    const work = (seen: SeenRequest): Turn => {
      const tree = /Plant (\w+)/.exec(seen.raw)![1];
      if (seen.raw.includes('Water it')) return 'GIVE UP: No water.';
      if (tree === 'elm') return 'GIVE UP: There is no room.';
      return seen.body.messages.at(-1)!.role === 'tool' ? 'Done.' : write(`${tree}.txt`, 'tree\n');
    };
    const {
      window,
      root: folder,
      read,
      requests,
    } = await openScene(editor, {
      files,
      providers: { work },
      config: { maxRepairs: 0 },
    });
    commitAll(folder);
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
    await window.row('Runs', /^Plant yewdeleted/).waitFor();
    assert.equal(git(folder, 'branch', '--list', 'darn/plant-yew'), '');
    git(folder, 'merge', '--no-edit', 'darn/plant-fir');
    await window.row('Runs', /^Plant firmerged/).waitFor();
    await window
      .view('Runs')
      .getByRole('treeitem', { name: /Review 1 ticket/ })
      .waitFor();

    await window.row('Runs', /^Plant ashchecked · 1 file \+1 -0/).click();
    await window.page.locator('.tab.active', { hasText: 'Darn branch: Plant ash' }).waitFor();
    await window.inlineAction(window.row('Runs', /^Plant ash/), 'Follow Up on Branch');
    await window.answer('What should be done next', 'Water it');
    await until(() => requests.work.some(({ raw }) => /which was for: Plant ash.*Water it/.test(raw)));
  });
});
