import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { parse } from 'yaml';
import { makeFolder, writeFiles } from '../support/folders';
import { commitAll, git } from '../support/git';
import { migrate, migrating, oldFiles } from '../support/migration';
import { project, sumBy } from '../support/suites';
import { finished, makeProject, ROOT } from './project';

const readYaml = (...path) => parse(readFileSync(join(ROOT, ...path), 'utf8'));

/**
 * Plays the example workflow as GitHub would, each job in a shallow clone of its own. GitHub's own actions, `gh` and the
 * installation of Darn are stood in for.
 */
async function playExample({ wordFor, check = migrate.check, title = 'Migrate' }) {
  const pipeline = JSON.stringify({ name: 'migrate', steps: [{ ...migrate, check }] });
  const files = { ...oldFiles(6), '.darn/pipelines/migrate.yaml': pipeline };
  const config = { modelOptions: { 'test/scripted': { price: { input: 1, output: 1 } } } };
  const project = await makeProject({ files, config, script: migrating(wordFor) });
  const [remote, artifacts] = [makeFolder(), makeFolder()];
  git(remote, 'clone', '--quiet', '--bare', commitAll(project.cwd), '.');
  const bin = makeFolder({ gh: '#!/bin/sh\nprintf "%s\\n" "$@" >> "$0.args"\ncat "${6#*=}" > "$0.body"\n' });
  chmodSync(join(bin, 'gh'), 0o755);

  async function playJob(steps, shard?) {
    const [cwd, temp] = [makeFolder(), makeFolder()];
    const values = {
      'matrix.shard': shard,
      'vars.DARN_MODEL': 'test/scripted',
      'github.run_id': 7,
      'runner.temp': temp,
    };
    const fill = (fields = {}, more = {}) =>
      Object.fromEntries(
        Object.entries(fields).map(([name, text]) => [
          name,
          String(text).replace(/\$\{\{ (\S+) \}\}/g, (_, value) => ({ ...values, ...more })[value] ?? ''),
        ]),
      );
    git(cwd, 'clone', '--quiet', '--depth=1', `file://${remote}`, '.');
    const { uses, with: given } = steps.at(-1);
    const folder = uses.replace('./node_modules/darn/', '');
    const action = readYaml(folder, 'action.yml');
    assert.deepEqual(
      Object.keys(given).filter((name) => !action.inputs[name]),
      [],
    );
    const inputs = Object.fromEntries(
      Object.entries({ ...fill(given), title }).map(([name, text]) => [`inputs.${name}`, text]),
    );
    let exit = 0;
    for (const step of action.runs.steps) {
      if (exit !== 0 && !step.if) continue;
      if (step.uses?.includes('upload-artifact')) cpSync(fill(step.with).path, artifacts, { recursive: true });
      if (step.uses?.includes('download-artifact')) cpSync(artifacts, fill(step.with).path, { recursive: true });
      if (!step.run) continue;
      const env = {
        ...project.env,
        ...fill(step.env, inputs),
        PATH: `${bin}${delimiter}${process.env.PATH}`,
        RUNNER_TEMP: temp,
        GITHUB_ACTION_PATH: join(ROOT, folder),
        GITHUB_OUTPUT: join(temp, 'output'),
        GITHUB_STEP_SUMMARY: join(temp, 'summary'),
        GITHUB_REF_NAME: 'main',
      };
      ({ exit } = await finished(spawn('bash', ['-eo', 'pipefail', '-c', step.run], { cwd, env })));
    }
    return exit;
  }

  const { shard, merge, publish } = readYaml('media/actions/example.yml').jobs;
  const exits = await Promise.all(shard.strategy.matrix.shard.map((index) => playJob(shard.steps, index)));
  exits.push(await playJob(merge.steps));
  if (exits.at(-1) === 0) exits.push(await playJob(publish.steps));
  assert.deepEqual([shard.permissions, merge.permissions], [undefined, undefined], 'a job that runs checks can write');
  const read = (name) => (existsSync(join(bin, name)) ? readFileSync(join(bin, name), 'utf8') : undefined);
  return {
    exits,
    remote,
    args: read('gh.args')?.split('\n'),
    body: read('gh.body'),
    branches: git(remote, 'branch', '--format=%(refname:short)'),
  };
}

describe('the example workflow', () => {
  before(function () {
    if (process.platform === 'win32') this.skip();
  });

  it('ends in one pull request, with what passed and a report of what did not', async () => {
    const title = 'Say "new"; $(touch x)';
    const wordFor = (file) => (file === 'src/3.txt' ? 'wrong' : 'new');
    const { exits, remote, args, body, branches } = await playExample({ wordFor, title });
    assert.deepEqual([exits, branches], [[0, 0, 0, 0, 0, 0], 'darn/migrate-7\nmain']);
    assert.deepEqual(args.slice(0, 5), ['pr', 'create', '--head=darn/migrate-7', '--base=main', `--title=${title}`]);
    const changed = git(remote, 'diff', '--name-only', 'main', 'darn/migrate-7').split('\n');
    assert.deepEqual(
      changed,
      [0, 1, 2, 4, 5].map((n) => `src/${n}.txt`),
    );
    assert.match(body, /src\/3\.txt/);
  });

  it("prints a model's words so that the runner does not obey them", async () => {
    const { env, darn } = await makeProject({ script: () => 'So.\n  ::error::no\nand ##[error]no' });
    env.GITHUB_ACTIONS = 'true';
    for (const flags of [[], ['--json']]) {
      const { stdout, stderr } = await darn('run', 'job', ...flags);
      assert.match(stdout, /error::no/);
      assert.doesNotMatch(stdout + stderr, /^\s*::|##\[/m);
    }
  });

  it('pushes nothing when the shards pass alone and fail together', async () => {
    const { exits, args, branches } = await playExample({
      wordFor: () => 'new',
      check: 'test "$(cat src/* | grep -c new)" -le 2',
    });
    assert.deepEqual([exits, args, branches], [[0, 0, 0, 0, 9], undefined, 'main']);
  });
});

describe('the verify action', () => {
  it('judges a pull request in a shallow clone, and writes the verdict as the summary', async () => {
    const files = { '.darn/project.yaml': 'check: node --test', ...project('+') };
    const { cwd: remote, env: own } = await makeProject({ files, config: { models: [] } });
    git(commitAll(remote), 'checkout', '--quiet', '-b', 'work');
    writeFiles(remote, { 'sum.js': sumBy('*') });
    git(remote, 'commit', '--quiet', '-am', 'Multiply');
    git(remote, 'checkout', '--quiet', '-b', 'merged', 'main');
    git(remote, 'merge', '--quiet', '--no-ff', '--no-edit', 'work');
    const [cwd, temp] = [makeFolder(), makeFolder()];
    git(cwd, 'clone', '--quiet', '--depth=1', `file://${remote}`, '.');
    const env = {
      ...own,
      BASE: '',
      RUNNER_TEMP: temp,
      GITHUB_ACTION_PATH: join(ROOT, 'media/actions/verify'),
      GITHUB_STEP_SUMMARY: join(temp, 'summary'),
      GITHUB_BASE_REF: 'main',
      GITHUB_REF: 'refs/pull/1/merge',
      GITHUB_SHA: git(cwd, 'rev-parse', 'HEAD'),
    };
    const [{ run }] = readYaml('media/actions/verify/action.yml').runs.steps;
    const { exit, stderr } = await finished(spawn('bash', ['-eo', 'pipefail', '-c', run], { cwd, env }));
    assert.equal(exit, 9, stderr);
    assert.match(readFileSync(join(temp, 'summary'), 'utf8'), /Broken: test\/sum\.test\.js › adds/);
  });
});
