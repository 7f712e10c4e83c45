import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { REDACTION_MARK as MARK } from '../../../src/core/base/redact';
import { markdownReport } from '../../../src/core/report/markdown';
import { runFolder } from '../../../src/core/run/record/history';
import { ticketsIn } from '../../../src/core/run/request/tickets';
import { readFiles, writeFiles } from '../../support/folders';
import { makeRepository } from '../../support/git';
import { command, edit, play, read, write, writer } from '../../support/play';
import { onAgents, scriptedAgent } from '../../support/scripted-agent';

const noise = (seed, length) => createHash('sha512').update(`${seed}`).digest('base64').slice(0, length);
const edge = (word) => `-----${word} PRIVATE` + ' KEY-----';

/** Each puts a secret where users keep one, and has the check print it. */
const PLANTS = [
  (secret) => ({ command: `DB_PASSWORD=${secret} sh -c 'echo $DB_PASSWORD'` }),
  (secret) => ({ command: `sh -c 'echo $1' --api-token ${secret}` }),
  (secret) => ({ command: `echo postgres://app:${secret}@db/app | cut -d: -f3` }),
  (secret) => ({ command: 'echo {{inputs.password}}', inputs: { password: secret } }),
  (secret) => ({ command: 'cut -d= -f2 .env', files: { '.env': `SESSION_SECRET=${secret}\n` } }),
  (secret) => ({ command: 'echo $LEAK_TEST_TOKEN', env: secret }),
  (secret) => ({
    command: "sed 's/^/web-1  | /' tls.key",
    files: { 'tls.key': [edge('BEGIN'), noise(secret, 64), secret + noise(secret, 40), edge('END')].join('\n') },
  }),
];

describe('secrets', () => {
  before(function () {
    if (process.platform === 'win32') this.skip();
  });
  afterEach(() => delete process.env.LEAK_TEST_TOKEN);

  it('reach no request, store or report, wherever they are planted', async () => {
    const property = fc.asyncProperty(fc.shuffledSubarray(PLANTS, { minLength: 3 }), fc.nat(), async (plants, seed) => {
      const secrets = plants.map((_, n) => `q7${noise(`${seed} ${n}`, 22).replace(/\W/g, '5')}`);
      const planted = plants.map((plant, n) => plant(secrets[n]));
      process.env.LEAK_TEST_TOKEN = planted.find(({ env }) => env)?.env ?? '';
      const merged = (key) => Object.assign({}, ...planted.map((plant) => plant[key]));
      const check = `${planted.map(({ command }) => command).join('; ')}; test -f second`;
      const run = await play({
        files: merged('files'),
        inputs: merged('inputs'),
        steps: [{ ...writer, check }],
        primary: [write('first', ''), 'Done.', write('second', ''), 'Done.'],
      });
      assert.equal(run.code, undefined);
      const stored = [runFolder(run.workspace), process.env.BUFF_MEMORY_DIR].map((at) => readFiles(at));
      const seen = JSON.stringify([run.requests, run.events, run.result, stored, markdownReport(run.state())]);
      assert(run.requests[2].raw.includes(MARK), 'the output of the check was not sent');
      for (const secret of secrets)
        assert.equal(new RegExp(`.{0,80}${secret.slice(0, 10)}`).exec(seen)?.[0], undefined);
    });
    await fc.assert(property, { seed: 1, numRuns: 6, endOnFailure: true });
  });

  it('are learnt from each secret file of a package and above it, whatever a random value is called', async () => {
    const secrets = ['up', 'deep', 'yaml', 'npm', 'plain'].map((name) => `q7${name}4mXw9Lp2Vb8n`);
    const top = makeRepository({ '.gitignore': '.env\n', 'app/config/secrets.yaml': `password: ${secrets[2]}\n` });
    writeFiles(top, {
      '.env': `SESSION_SECRET=${secrets[0]}\nMODEL=claude-3-5-sonnet-20241022\n`,
      'app/api/.env': `DB_PASSWORD=${secrets[1]}\nSTRIPE="${secrets[4]}"\n`,
      'app/.npmrc': `_authToken=${secrets[3]}\n`,
    });
    const check = "cat ../.env api/.env config/secrets.yaml .npmrc | sed 's/.*[=:]//'; false";
    const steps = [{ ...writer, check, maxRepairs: 1 }];
    const run = await play({ workspace: `${top}/app`, steps, primary: [write('first', '')] });
    const seen = JSON.stringify([run.requests, run.events]);
    assert.match(run.requests[2].raw, /claude-3-5-sonnet-20241022/);
    assert.deepEqual(
      secrets.filter((secret) => seen.includes(secret)),
      [],
    );
  });

  it("stay out of a ticket's id, which names its branch", () => {
    assert.doesNotMatch(ticketsIn('- Rotate DB_PASSWORD=q7Zt4mXw9Lp2 now', 'list')[0].id, /q7zt/i);
  });

  it('do not spoil work on a file that is named like one', async () => {
    const files = { [`ghp_${'a1B2'.repeat(9)}.txt`]: 'old' };
    const primary = [read(`${MARK}.txt`), edit(`${MARK}.txt`, 'old', 'new'), write(`${MARK}.json`, ''), 'Done.'];
    const run = await play({ files, steps: [writer], primary });
    assert.deepEqual(run.files(), { [Object.keys(files)[0]]: 'new' });
  });

  it('are not shown by an allowed command that names their file', async () => {
    const files = { 'secrets.yaml': 'mail: otter' };
    const run = await play({ files, steps: [{ ...writer, allow: 'cat' }], primary: [command('cat ./secrets.yaml')] });
    assert.deepEqual(run.requests[1].raw.match(/otter|is a secret file/g), ['is a secret file']);
  });

  it('stay out of a review, which sees untracked files', async () => {
    const workspace = makeRepository({ 'a.js': 'old\n', 'conf/secrets.yaml': 'mail: old\n' });
    writeFiles(workspace, {
      'a.js': 'edited\n',
      'new one.js': 'added\n',
      'conf/secrets.yaml': 'mail: otter\n',
      '.env': 'A=otter\n',
    });
    const run = await play({ workspace, pipeline: 'review-changes', primary: ['{"verdict":"approve","feedback":""}'] });
    assert.deepEqual(run.requests[0].raw.match(/\+edited|\+added|otter/g), ['+edited', '+added']);
  });

  it('reach an outside agent only if its entry names them', async () => {
    process.env.LEAK_TEST_TOKEN = 'set';
    for (const [keys, seen] of [
      [undefined, 'undefined'],
      [['LEAK_TEST_TOKEN'], 'set'],
    ]) {
      const { provider } = scriptedAgent("put('seen', `${process.env.LEAK_TEST_TOKEN}`); say('Done.');");
      const run = await play({ steps: [writer], settings: onAgents({ provider: { ...provider, keys } }) });
      assert.deepEqual(run.files(), { seen });
    }
  });
});
