import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { commitAll, git } from '../support/git';
import { migrate, migrating, oldFiles } from '../support/migration';
import { makeProject } from './project';

describe('a migration in the terminal', () => {
  it('is tried, tuned, swept onto a branch and undone', async () => {
    const script = migrating((file, { raw }) => (file !== 'src/1.txt' || raw.includes('Take care') ? 'new' : 'wrong'));
    const { cwd, darn, json } = await makeProject({ steps: [migrate], files: oldFiles(6), script });
    commitAll(cwd);

    const trial = await darn('run', 'job', '--limit', '3', '--branch', 'sweep');
    assert.equal(trial.exit, 9);
    assert.match(trial.stderr + trial.stdout, /1 file.*src\/1\.txt/s);

    const steps = [{ ...migrate, prompt: `${migrate.prompt} Take care.` }];
    writeFileSync(join(cwd, '.darn/pipelines/job.yaml'), JSON.stringify({ name: 'The job', steps }));
    const stale = await json('resume', '--limit', '1');
    assert.match(stale.events.find(({ type }) => type === 'notice').text, /has changed/);

    const { exit, result } = await json('resume', '--reload');
    assert.deepEqual([exit, result.steps[0].done, result.branch.commits], [0, 6, 6]);
    assert.equal(git(cwd, 'status', '--porcelain'), ' M .darn/pipelines/job.yaml');

    assert.equal((await darn('undo')).exit, 0);
    assert.equal(git(cwd, 'branch', '--list', 'sweep'), '');

    const { events } = await json('run', 'job', '--limit', '1', '--setup', 'npm ci');
    assert.equal(events[0].job.setup, 'npm ci');
  });
});
