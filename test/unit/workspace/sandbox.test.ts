import assert from 'node:assert/strict';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadSettings } from '../../../src/core/base/config';
import { homePath } from '../../../src/core/base/paths';
import { sandboxOf } from '../../../src/core/run/unit/work/sandboxing';
import { runCommand } from '../../../src/core/workspace/shell/commands';
import { rulesFor } from '../../../src/core/workspace/shell/sandbox/rules';
import { underSeatbelt } from '../../../src/core/workspace/shell/sandbox/seatbelt';
import { needBubblewrap } from '../../support/bubblewrap';
import { makeFolder, readFiles, writeFiles } from '../../support/folders';
import { git, makeRepository } from '../../support/git';
import { buggy, checked, command, fix, play, writer } from '../../support/play';
import { onAgents, scriptedAgent } from '../../support/scripted-agent';
import { isolateProviders, serve } from '../../support/wire-server';

const inside = (text: string, root: string, network = false) =>
  runCommand(text, { cwd: root, sandbox: { root, workspace: root, network } });

/** A home folder in sight of the sandbox, which empties /tmp but for the folders above those on the PATH. */
function useHome(files = {}) {
  const home = makeFolder({ 'bin/tool': '', ...files });
  for (const name of Object.keys(process.env)) if (name.startsWith('XDG_')) delete process.env[name];
  Object.assign(process.env, { HOME: home, PATH: `${process.env.PATH}:${home}/bin` });
  return home;
}

describe('the sandbox on Linux', function () {
  needBubblewrap(this);
  isolateProviders();

  it('lets a command write to the checkout and a temporary folder, and nowhere else', async () => {
    const [root, home] = [makeFolder({ '.git/config': 'old', '.darn/pipelines/a.yaml': 'old' }), useHome()];
    const targets = ['made.txt', '$TMPDIR/made.txt', `${home}/made.txt`, '.git/config', '.darn/pipelines/a.yaml'];
    const { output } = await inside(
      targets.map((path) => `(echo new > ${path}) 2>/dev/null; echo $?`).join('\n'),
      root,
    );
    assert.deepEqual(
      output
        .trim()
        .split('\n')
        .map((code) => code === '0'),
      [true, true, false, false, false],
    );
    assert.deepEqual(readFiles(root), { '.darn/pipelines/a.yaml': 'old', '.git/config': 'old', 'made.txt': 'new\n' });
  });

  it("hides secret files, key folders and Darn's home, and leaves them as they are", async () => {
    const secrets = {
      '.env': 'hidden',
      'out/deep/server.pem': 'hidden',
      'keys/live': 'hidden',
      '.aws/config': 'hidden',
    };
    const root = makeFolder({ ...secrets, '.gitignore': 'out', '.env.example': 'sample ' });
    symlinkSync('keys/live', join(root, '.env.local'));
    symlinkSync('nowhere', join(root, '.env.gone'));
    const home = useHome({
      '.ssh/id_x': 'hidden',
      '.netrc': 'hidden',
      '.darn/config.json': 'hidden',
      'notes.txt': 'notes',
    });
    process.env.DARN_HOME = join(home, '.darn');
    const before = readFiles(root);
    const paths = [
      ...Object.keys(secrets),
      '.env.local',
      '.env.example',
      '~/.ssh/*',
      '~/.netrc',
      '~/.darn/*',
      '~/notes.txt',
    ];
    const { output } = await inside(`exec 2>/dev/null; cat ${paths.join(' ')}; echo new > .env; rm .env`, root);
    assert.deepEqual([output, readFiles(root)], ['sample notes', before]);

    writeFiles(root, { 'out/deep/later.key': 'hidden' });
    assert.equal((await inside('cat out/deep/later.key', root)).output, '');
  });

  it("reaches the test's server only with network, and its own always", async () => {
    const { url, requests } = await serve((_, response) => response.end('outer'));
    const root = makeFolder({
      'get.js': `const server = require('http').createServer((_, response) => response.end('own')).listen(0, '127.0.0.1', async () => {
        for (const url of ['http://127.0.0.1:' + server.address().port, '${url}'])
          console.log(await fetch(url).then((reply) => reply.text(), () => 'none'));
        process.exit();
      });`,
    });
    assert.deepEqual([(await inside('node get.js', root)).output, requests.length], ['own\nnone\n', 0]);
    assert.equal((await inside('node get.js', root, true)).output, 'own\nouter\n');
  });

  it('passes on exit codes, and takes odd paths as they are', async () => {
    const root = join(makeFolder({ "it's $a --b/.env": 'hidden' }), "it's $a --b");
    const results = await Promise.all(['cat .env; exit 3', 'no-such-program 2>&-'].map((text) => inside(text, root)));
    assert.deepEqual(results, [
      { exitCode: 3, output: '' },
      { exitCode: 127, output: '' },
    ]);
  });

  for (const isolation of ['none', 'copy']) {
    it(`lets a writer run any command, and holds its check too (isolation ${isolation})`, async () => {
      const home = useHome();
      const run = await play({
        files: { ...buggy, '.env': 'plum' },
        steps: [{ ...checked, isolation, sandbox: true, check: [checked.check, `! touch ${home}/made.txt`] }],
        primary: [command('wc -c < .env > size.txt'), fix],
      });
      assert.deepEqual([run.code, run.files()['size.txt']], [undefined, '0\n']);
    });
  }

  for (const isolation of ['auto', 'copy']) {
    it(`lets git read the history, and an outside agent work on a branch (isolation ${isolation})`, async () => {
      const workspace = makeRepository({ 'a.txt': 'old' });
      const agent = scriptedAgent("put('a.txt', cp.execSync('git log --format=%s')); say('Done.');");
      const steps = [{ ...writer, isolation, check: 'git diff --stat | grep a.txt' }];
      const run = await play({ workspace, steps, branch: 'made', sandbox: true, settings: onAgents(agent) });
      assert.deepEqual(
        [run.code, git(workspace, 'show', 'made:a.txt'), run.files()['a.txt']],
        [undefined, 'Start', 'old'],
      );
    });
  }

  it("makes a known agent's own folders for its first run, where the user's variables have moved them", async () => {
    const home = useHome();
    process.env.XDG_DATA_HOME = join(home, 'data');
    const made = ['.config/opencode/a', 'data/opencode/b'];
    const { provider } = scriptedAgent(
      `for (const path of ${JSON.stringify(made)}) put('${home}/' + path, ''); say('Done.');`,
    );
    const known = { provider: { ...provider, command: [...provider.command, 'opencode-ai'] } };
    const run = await play({ steps: [writer], settings: { ...onAgents(known), sandbox: true } });
    assert.deepEqual([run.code, Object.keys(readFiles(home)).sort()], [undefined, [...made, 'bin/tool'].sort()]);
  });

  it('holds an outside agent, which keeps the network and its own settings', async () => {
    const [home, { url }] = [useHome({ '.ssh/id_x': 'hidden' }), await serve((_, response) => response.end('model'))];
    const agent = scriptedAgent(`
      const tried = (act) => { try { return act() ?? 'done'; } catch { return 'failed'; } };
      const got = [await ask('anything'), await (await fetch('${url}')).text(), fs.readFileSync('.env', 'utf8')];
      say([...got, tried(() => put('a.txt', 'new')), tried(() => put('${home}/a.txt', '')), tried(() => fs.readFileSync('${home}/.ssh/id_x'))].join());`);
    const run = await play({
      files: { '.env': 'plum' },
      steps: [writer],
      settings: { ...onAgents(agent), sandbox: true },
    });
    assert.deepEqual([run.result.steps[0].output, agent.prompts().length], ['true,model,,done,failed,failed', 1]);
  });
});

describe('a sandbox that cannot be had', () => {
  isolateProviders();

  it('stops a run before anything is spent, if bubblewrap is missing or does not start', async function () {
    if (process.platform !== 'linux') this.skip();
    const bin = (process.env.PATH = makeFolder());
    const steps = [
      { ...writer, sandbox: true },
      { id: 'touch', run: ': > made.txt', sandbox: true },
    ];
    const missing = await play({ steps });
    assert.deepEqual([missing.code, missing.requests.length, missing.files()], ['dependency_missing', 0, {}]);
    assert.match(missing.result.error.hint, /apt install bubblewrap/);

    writeFileSync(join(bin, 'bwrap'), '#!/bin/sh\necho "no namespaces" >&2; exit 1', { mode: 0o755 });
    const { error } = (await play({ steps })).result;
    assert.deepEqual([error.code, /no namespaces/.test(error.message)], ['dependency_missing', true]);
  });
});

describe('who decides on the sandbox', () => {
  const [open, closed] = [{ network: true }, { network: false }];
  for (const [settings, job, step, expected] of [
    [{}, {}, { network: true }, undefined],
    [{ sandbox: true }, {}, { sandbox: false, network: true }, closed],
    [{}, { sandbox: true }, { sandbox: false, network: true }, closed],
    [{ sandbox: true, network: true }, {}, {}, open],
    [{ sandbox: true, network: true }, {}, { network: false }, closed],
    [{ sandbox: false }, {}, { sandbox: true, network: true }, open],
    [{ network: false }, {}, { sandbox: true, network: true }, closed],
    [{}, {}, { addedBy: 'plan' }, closed],
  ]) {
    it(`gives ${JSON.stringify(expected)} for ${JSON.stringify({ settings, job, step })}`, () => {
      const steps = new Map([['plan', { step: { sandbox: true } }]]);
      assert.deepEqual(sandboxOf(settings, { job, steps }, step), expected);
    });
  }

  it('lets no override loosen config.json', () => {
    writeFileSync(homePath('config.json'), '{ "sandbox": true, "network": false }');
    const { sandbox, network } = loadSettings({ sandbox: false, network: true });
    assert.deepEqual([sandbox, network], [true, false]);
  });
});

describe('the profile for macOS', () => {
  it('names each path as a parameter, with a secret after the folder that holds it', () => {
    const root = makeFolder({ '.env': '' });
    const { args } = underSeatbelt(rulesFor({ cwd: root, root, workspace: root }), { network: false });
    const ruleFor = (path: string) => {
      const name = args.find((arg) => arg.endsWith(`=${path}`))?.split('=')[0];
      return args[1].split('\n').findIndex((line) => line.includes(`"${name}"`));
    };
    assert.match(args[1].split('\n')[ruleFor(root)], /^\(allow file-read-data file-write\*/);
    assert.match(args[1].split('\n')[ruleFor(join(root, '.env'))], /^\(deny file-read-data file-write\*/);
    assert.ok(ruleFor(join(root, '.env')) > ruleFor(root) && !args[1].includes(root));
  });
});
