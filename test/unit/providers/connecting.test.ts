import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { redact } from '../../../src/core/base/redact';
import { checkSettings } from '../../../src/core/base/settings-schema';
import { headerSecretNames, keyVariables, openProvider } from '../../../src/core/providers/catalog';
import { MendedFault } from '../../../src/core/providers/provider';
import { fetchFile } from '../../../src/core/providers/wire/fetch-file';
import { proxyFor } from '../../../src/core/providers/wire/proxy';
import { makeFolder } from '../../support/folders';
import { FORMATS } from '../../support/wire-formats';
import { ask, faultOf, isolateProviders, neverAborted, sendJson, serve, settingsWith } from '../../support/wire-server';

const fine = (response, type = 'openai-compatible') => {
  const { start, end } = FORMATS[type].stream({ text: 'Fine.' });
  response.end([...start, ...end].join(''));
};
const open = (entry, key?) =>
  openProvider('p', { settings: settingsWith({ providers: { p: { type: 'openai-compatible', ...entry } } }), key });

describe('a proxy', () => {
  isolateProviders();

  for (const name of ['HTTP_PROXY', 'http_proxy']) {
    it(`is used when ${name} names it, with its password`, async () => {
      const { url, requests } = await serve((_, response) => fine(response));
      process.env[name] = url.replace('//', '//me:p%40ss@');
      assert.equal((await ask(await open({ baseUrl: 'http://gateway.invalid/v1' }))).text, 'Fine.');
      assert.equal(requests[0].url, 'http://gateway.invalid/v1/chat/completions');
      assert.equal(requests[0].headers['proxy-authorization'], `Basic ${btoa('me:p@ss')}`);
    });
  }

  it('carries a download, and its redirects', async () => {
    const { url, requests } = await serve((request, response) =>
      request.url.includes('hub')
        ? response.writeHead(302, { location: '//store.invalid/b' }).end()
        : response.end('bytes'),
    );
    process.env.HTTP_PROXY = url;
    const response = await fetchFile('http://hub.invalid/a', { headers: {}, signal: neverAborted });
    assert.equal((await response.toArray()).join(''), 'bytes');
    assert.deepEqual(
      requests.map((request) => request.url),
      ['http://hub.invalid/a', 'http://store.invalid/b'],
    );
  });

  it('is passed by for a server that runs on this machine', async () => {
    const [proxy, server] = [await serve(() => {}), await serve((_, response) => fine(response))];
    process.env.HTTP_PROXY = proxy.url;
    await ask(await open({ baseUrl: server.url }));
    assert.deepEqual([proxy.requests.length, server.requests.length], [0, 1]);
  });

  it('is chosen by the scheme, and not for NO_PROXY or where it is SOCKS', () => {
    Object.assign(process.env, {
      HTTPS_PROXY: 'box.invalid:3128',
      ALL_PROXY: 'socks5://box.invalid:1080',
      no_proxy: 'a.invalid, .corp.invalid',
    });
    const urls = ['https://b.invalid', 'https://a.invalid', 'https://x.corp.invalid', 'http://b.invalid'];
    assert.deepEqual(
      urls.map((url) => proxyFor(url)?.agent.proxy.href),
      ['http://box.invalid:3128/', undefined, undefined, undefined],
    );
  });

  it("checks a certificate against the server's IP address, and not against localhost", () => {
    process.env.HTTPS_PROXY = 'http://box.invalid';
    const { checkServerIdentity } = proxyFor('https://192.0.2.1/v1');
    const isAccepted = (subjectaltname) => !checkServerIdentity('localhost', { subject: {}, subjectaltname });
    assert.deepEqual(['IP Address:192.0.2.1', 'DNS:localhost'].map(isAccepted), [true, false]);
  });

  for (const status of [403, 407]) {
    it(`is blamed for its own ${status}, which is no bad key, and its password is not told`, async () => {
      const { url, server } = await serve(() => {});
      process.env.HTTPS_PROXY = url.replace('//', '//me:hunter2@');
      server.on('connect', (_, socket) => socket.on('error', () => {}).end(`HTTP/1.1 ${status} No\r\n\r\n`));
      const [[{ url: target }], fault] = await Promise.all([
        once(server, 'connect'),
        faultOf(
          ask(await open({ baseUrl: 'https://gateway.invalid/v1' })),
          'unreachable',
          new RegExp(`proxy answered ${status}`),
        ),
      ]);
      assert.equal(target, 'gateway.invalid:443');
      assert.match(fault.advice.nextStep, /HTTPS_PROXY/);
      assert.doesNotMatch(fault.message + fault.advice.reason, /hunter2/);
    });
  }
});

describe("a provider's own headers", () => {
  isolateProviders();
  const headers = {
    'X-Team': 'blue',
    'X-Gate': { env: 'GATE_KEY' },
    Authorization: { secret: 'vault', env: 'GATE_KEY' },
  };

  for (const type of Object.keys(FORMATS)) {
    it(`go with each request of ${type}, and win over Darn's`, async () => {
      const { url, requests } = await serve(({ url }, response) =>
        /show|tags|models(\?|$)/.test(url) ? sendJson(response, { models: [] }) : fine(response, type),
      );
      process.env.GATE_KEY = 'from-the-3nvironment';
      const provider = await open(
        { type, baseUrl: url, headers },
        async (name) => ({ vault: 'Token st0red-away', p: 'key' })[name],
      );
      await ask(provider);
      await provider.listModels(neverAborted);
      for (const { headers } of requests) {
        assert.deepEqual(
          [headers['x-team'], headers['x-gate'], headers.authorization],
          ['blue', 'from-the-3nvironment', 'Token st0red-away'],
        );
      }
    });
  }

  it('keep their secrets from commands and logs, and say which is missing', async () => {
    const settings = settingsWith({ providers: { p: { type: 'ollama', headers } } });
    assert.deepEqual([keyVariables(settings).includes('GATE_KEY'), headerSecretNames(settings)], [true, ['vault']]);
    await faultOf(ask(await openProvider('p', { settings })), 'auth', /X-Gate has no value.*set GATE_KEY/);
    process.env.GATE_KEY = 'an0ther-value';
    await openProvider('p', { settings });
    assert.doesNotMatch(redact('It said an0ther-value.'), /an0ther/);
  });

  it('are checked with the settings', () => {
    const problem = (entry) => checkSettings({ providers: { p: { type: 'ollama', ...entry } } }).issues[0]?.message;
    assert.equal(problem({ headers }), undefined);
    assert.match(problem({ headers: { 'a b': 'c' } }), /not a valid name/);
    assert.match(problem({ headers: { a: 'b\nc: d' } }), /one line/);
    assert.match(problem({ headers: { a: {} } }), /"env"/);
    assert.match(problem({ headers: { a: 1 } }), /must be text/);
    assert.match(problem({ apiKeyEnv: 'A', apiKeyCommand: 'b' }), /not both/);
  });
});

describe('apiKeyCommand', () => {
  isolateProviders();

  /** A command that prints `token-1`, then `token-2`. */
  function counting() {
    const [script, log] = ['print.js', 'log'].map((name) => join(makeFolder(), name));
    writeFileSync(
      script,
      `const fs = require('fs'), log = ${JSON.stringify(log)}; fs.appendFileSync(log, '.'); console.log('token-' + fs.statSync(log).size);`,
    );
    return { apiKeyCommand: `node "${script}"`, runs: () => readFileSync(log).length };
  }

  for (const type of ['openai-compatible', 'anthropic', 'ollama']) {
    it(`is run once for many calls, and again when its key has expired (${type})`, async () => {
      let valid = 'token-1';
      const { url } = await serve(({ url, headers }, response) => {
        if (!String(headers.authorization ?? headers['x-api-key']).endsWith(valid)) return sendJson(response, {}, 401);
        return url === '/api/show' ? sendJson(response, {}) : fine(response, type);
      });
      const { apiKeyCommand, runs } = counting();
      const provider = await open({ type, baseUrl: url, apiKeyCommand });
      await Promise.all([ask(provider), ask(provider), ask(provider)]);
      valid = 'token-2';
      await assert.rejects(ask(provider), MendedFault);
      assert.deepEqual([(await ask(provider)).text, runs()], ['Fine.', 2]);
    });
  }

  it('is blamed if it fails, prints something else, or prints a key that never works', async () => {
    const { url: baseUrl, requests } = await serve((_, response) => sendJson(response, {}, 401));
    for (const [apiKeyCommand, reason] of [
      ['node -e "process.exit(3)"', /failed/],
      ['node -e "console.log(1); console.log(2)"', /key alone/],
      [counting().apiKeyCommand, /was refused/],
    ] as const) {
      const fault = await faultOf(ask(await open({ baseUrl, apiKeyCommand })), 'auth');
      assert.match(fault.advice.reason, reason);
      assert.ok(!(fault instanceof MendedFault));
    }
    assert.equal(requests.length, 1);
  });
});
