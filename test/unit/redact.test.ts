import assert from 'node:assert/strict';
import fc from 'fast-check';
import { hasRedaction, redact, redactDeep, REDACTION_MARK as MARK, registerSecret } from '../../src/core/base/redact';

// Built from pieces, so that no scanner takes this file for a leak.
const random = (length: number) => 'a1B2c3D4e5F6'.repeat(20).slice(0, length);
const header = (edge: string) => `-----${edge} RSA PRIVATE` + ' KEY-----';

const secrets: [around: string, secret: string][] = [
  ['token § undefined', `ghp_${random(36)}`],
  ['"log\\n§"', `github_pat_${random(60)}`],
  ['Incorrect API key provided: §.', `sk-proj-${random(48)}`],
  ['"a\\n§"', `sk-ant-api03-${random(80)}`],
  ['id § end', 'AKIA' + 'IOSFODNN7EXAMPLE'],
  ['?key=§&alt=sse', `AIza${random(35)}`],
  ['§', `xoxb-1234567890-${random(24)}`],
  ['stripe(§)', `sk_live_${random(24)}`],
  ['cookie §;', `eyJ${random(20)}.eyJ${random(40)}.${random(43)}`],
  ['postgres://admin:§@db.internal/app', 'plum-otter'],
  ['redis://:§@cache:6379', 'p@ss0rd'],
  ['Authorization: Bearer §', random(30)],
  ['{"Authorization": "Basic §"}', 'dXNlcjpwbHVtb3R0ZXI='],
  ['DATABASE_PASSWORD=§\r\n', 'plum-otter-lantern'],
  ['export SERVICE_TOKEN=§', 'plumotterlantern'],
  ['const password = "§";', 'plum-otter-lantern'],
  ["{ apiKey: '§' }", random(32)],
  ['{\\"client_secret\\": \\"§\\"}', random(24)],
  ['aws_secret_access_key = §', 'wJalrXUtnFEMI/K7MDENG/' + 'bPxRfiCYzq81xKEY'],
  ['  password: §\n', 'hunter2-otter'],
  ['deploy --api-token § --force', random(20)],
  ['psql --password "§"', 'plum-otter-lantern'],
  ['curl -s -u admin:§ localhost', 'plum-otter'],
  ['mysql -u root -p§ app', 'plum-otter'],
  ['STRIPE_KEY=§ npm test', random(24)],
  ['Server=db;Password=§;', 'S3cr3t!pw'],
  [`"${header('BEGIN')}\\n§\\n${header('END')}\\n"`, random(64)],
];

const innocent = [
  'const token = getToken()',
  'password: string;',
  'secret: Uint8Array',
  'password = password1',
  'const apiKey = process.env.OPENAI_API_KEY;',
  'API_TOKEN=os.environ["API_TOKEN"]',
  'API_KEY=${API_KEY}',
  'API_KEY=your-key-here',
  'token: ${{ secrets.GITHUB_TOKEN }}',
  "token: 'punctuation.definition.string'",
  "password: 'Password is required'",
  'if (token === "identifier") next();',
  'maxTokens: 100000, max_token=4096',
  'Authorization: `Bearer ${token}`',
  'Bearer authentication is described below.',
  'postgres://user:password@localhost/db and http://localhost:3000/@scope/x',
  'class="sk-fading-circle-container" task-0123456789abcdef0123456789',
  `if (pem.startsWith('${header('BEGIN')}')) return parse(pem, '${header('END')}');`,
  'commit 950290c4f1a2b3c4d5e6f708192a3b4c5d6e7f80',
  'locales/sk-SK-translation-2023-11-05.json sk-SK-internationalization-20231105120000.po',
  'login --password-stdin, --token "$TOKEN" and --password option',
  'CACHE_KEY=user-profile-page-v2',
  'OLD_PWD=/home/user/project',
];

describe('redact', () => {
  for (const [around, secret] of secrets) {
    it(`hides the secret in ${JSON.stringify(around)}`, () => {
      assert.equal(redact(around.replace('§', secret)), around.replace('§', MARK));
    });
  }

  for (const text of innocent) it(`leaves ${text}`, () => assert.equal(redact(text), text));

  it('hides each line of a private key, even one that was cut short', () => {
    const key = [header('BEGIN'), random(64), random(64), 'Ab==', header('END'), 'next'];
    assert.deepEqual(redact(key.join('\r\n')).split('\r\n'), [key[0], MARK, MARK, MARK, key[4], 'next']);
    assert.equal(redact(key.slice(0, 2).join('\n')), `${key[0]}\n${MARK}`);
  });

  it('hides a private key whatever a log makes of its lines', () => {
    const body = [random(64), random(64), 'c3D4Ab=='];
    const dresses = [
      (line, n) => `web-1  | 2024-05-0${n}T10:00:00Z INFO ${line}\ndb-1   | ready now\n`,
      (line) => `${JSON.stringify({ log: `${line}\n`, stream: 'stdout' })}\n`,
      (line, n) => `conf/app.yaml:${8 + n}:  ${line}\r\n`,
      (line) => `${line} `,
    ];
    for (const dress of dresses) {
      const log = (lines) => [header('BEGIN'), ...lines, header('END')].map(dress);
      assert.equal(redact(log(body).join('')), log([MARK, MARK, MARK]).join(''));
      assert.equal(redact(` ${log(body).slice(2).join('')}`), ` ${log([MARK, MARK, MARK]).slice(2).join('')}`);
    }
  });

  it('hides the lines of a secret file in a diff, and those after a gap', () => {
    const diff = (path, line) =>
      `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n+${line}\n`;
    const text = [
      diff('a b/.env', 'otter'),
      diff('a.js', 'kept'),
      '[… 9 bytes left out …]\notter\n+otter\n',
      diff('b.js', 'kept'),
    ];
    assert.deepEqual(redact(`${text.join('')}Review it.`).match(/otter|kept|Review/g), ['kept', 'kept', 'Review']);
  });

  it('hides registered values, but not stand-ins', () => {
    for (const value of ['registered.4.value', 'ollama', 'not-needed', '', undefined]) registerSecret(value);
    assert.equal(redact('xregistered.4.valuex ollama not-needed'), `x${MARK}x ollama not-needed`);
  });

  it('copies data deeply, whatever its keys', () => {
    const json = (value: string) => `{"__proto__":{"list":["${value}",1,null]},"ok":true}`;
    assert.equal(JSON.stringify(redactDeep(JSON.parse(json(`ghp_${random(36)}`)))), json(MARK));
  });

  it('knows its own mark from a project’s', () => {
    assert.deepEqual([MARK, '[REDACTED]'].map(hasRedaction), [true, false]);
  });

  it('is idempotent', () => {
    const piece = fc.constantFrom(...secrets.flatMap(([around, secret]) => [...around.split('§'), secret]), MARK, '\n');
    const property = fc.property(fc.array(piece), (pieces) => {
      const once = redact(pieces.join(''));
      assert.equal(redact(once), once);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
