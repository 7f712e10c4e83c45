import assert from 'node:assert/strict';
import { keyVariables, openProvider } from '../../../src/core/providers/catalog';
import { discoverModels } from '../../../src/core/providers/discover';
import { priceCall } from '../../../src/core/providers/prices';
import type { Provider } from '../../../src/core/providers/provider';
import { addressOf } from '../../../src/core/providers/wire/endpoint';
import { redact } from '../../../src/core/base/redact';
import { ask, faultOf, isolateProviders, neverAborted, sendJson, serve, settingsWith } from '../../support/wire-server';

const settings = settingsWith();
const refusing = () => serve((_, response) => sendJson(response, { error: 'Invalid API key' }, 401));
const offering = (...models: string[]): Provider => ({ send: () => assert.fail(), listModels: async () => models });

describe('the catalog', () => {
  isolateProviders();

  for (const [name, keyVariable, urlVariable, header, path] of [
    ['openai', 'OPENAI_API_KEY', 'OPENAI_BASE_URL', 'authorization', '/chat/completions'],
    ['anthropic', 'ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL', 'x-api-key', '/v1/messages'],
    ['google', 'GEMINI_API_KEY', 'GOOGLE_GEMINI_BASE_URL', 'x-goog-api-key', '/v1beta/models/m:stream'],
    ['openrouter', 'OPENROUTER_API_KEY', 'OPENROUTER_BASE_URL', 'authorization', '/chat/completions'],
    ['ollama', 'OLLAMA_API_KEY', 'OLLAMA_HOST', 'authorization', '/api/show'],
  ]) {
    it(`opens ${name} from its variables, trims the key and registers it as a secret`, async () => {
      const { url, requests } = await refusing();
      const key = `K3y-of-${name}-8271`;
      Object.assign(process.env, { [keyVariable]: ` ${key}\r\n`, [urlVariable]: `${url}/` });
      await faultOf(ask(await openProvider(name, { settings })), 'auth');
      assert.ok(requests[0].url.startsWith(path), requests[0].url);
      assert.equal(String(requests[0].headers[header]).replace('Bearer ', ''), key);
      assert.ok(!redact(`It said ${key}.`).includes(key));
    });
  }

  it('prefers a stored key to the environment', async () => {
    const { url, requests } = await refusing();
    Object.assign(process.env, { OPENAI_API_KEY: 'from-env', OPENAI_BASE_URL: url });
    await faultOf(ask(await openProvider('openai', { settings, key: async () => 'stored\n' })), 'auth');
    assert.equal(requests[0].headers.authorization, 'Bearer stored');
  });

  it("keeps a vendor's key from a configured server that did not ask for it", async () => {
    const { url: baseUrl, requests } = await refusing();
    for (const name of keyVariables(settings)) process.env[name] = 'vendor-secret';
    for (const type of ['openai', 'openai-compatible', 'anthropic', 'google', 'openrouter', 'ollama'] as const) {
      const provider = await openProvider('work', {
        settings: settingsWith({ providers: { work: { type, baseUrl } } }),
      });
      await faultOf(ask(provider), 'auth');
    }
    assert.equal(requests.length, 6);
    assert.doesNotMatch(JSON.stringify(requests), /vendor-secret/);
  });

  it('says what to set, with no request, when a provider cannot work', async () => {
    const { url: baseUrl, requests } = await refusing();
    const type = 'openai-compatible';
    process.env.BROKEN_KEY = 'two\nlines';
    const providers = {
      keyless: { type, baseUrl, apiKeyEnv: 'WORK_KEY' },
      broken: { type, baseUrl, apiKeyEnv: 'BROKEN_KEY' },
      nowhere: { type },
    } as const;
    for (const [name, kind, message] of [
      ['keyless', 'auth', /WORK_KEY/],
      ['broken', 'auth', /line break/],
      ['nowhere', 'model-unavailable', /baseUrl/],
      ['vscode', 'model-unavailable', /only in the editor/],
    ] as const) {
      await faultOf(ask(await openProvider(name, { settings: settingsWith({ providers }) })), kind, message);
    }
    assert.equal(requests.length, 0);
    assert.equal(addressOf('anthropic', settings)?.needsKey, true);
  });

  it('refuses an unknown provider, with a suggestion', async () => {
    const expected = { code: 'validation_error', message: /Did you mean "anthropic"/ };
    await assert.rejects(openProvider('antropic', { settings }), expected);
    await assert.rejects(openProvider('constructor', { settings, providers: {} }), { code: 'validation_error' });
  });

  it('reads OLLAMA_HOST as Ollama does', () => {
    for (const [host, url] of [
      ['', 'http://127.0.0.1:11434'],
      ['0.0.0.0', 'http://127.0.0.1:11434'],
      [':9000', 'http://127.0.0.1:9000'],
      ['[::1]', 'http://[::1]:11434'],
      ['box/ollama', 'http://box:11434/ollama'],
      ['ollama.com', 'https://ollama.com'],
      ['https://box/v1/', 'https://box'],
    ]) {
      process.env.OLLAMA_HOST = host;
      assert.equal(addressOf('ollama', settings)?.baseUrl, url);
    }
  });

  it('lists the usual and the configured key variables', () => {
    const names = keyVariables(settingsWith({ providers: { work: { type: 'openai', apiKeyEnv: 'WORK_KEY' } } }));
    for (const name of ['OPENAI_API_KEY', 'GOOGLE_API_KEY', 'WORK_KEY']) assert.ok(names.includes(name), name);
  });
});

describe('discovery', () => {
  isolateProviders();
  const listing = async (body: object) => (await serve((_, response) => sendJson(response, body))).url;
  const data = (...ids: string[]) => ({ data: ids.map((id) => ({ id })) });

  it('finds nothing, and no problem, where nothing is set up', async () => {
    assert.deepEqual(await discoverModels({ settings }, neverAborted), []);
  });

  it('lists chat models, the best default first, and problems last', async () => {
    const gemini = (name: string, method: string) => ({ name: `models/${name}`, supportedGenerationMethods: [method] });
    Object.assign(process.env, {
      ANTHROPIC_API_KEY: 'a',
      ANTHROPIC_BASE_URL: await listing(data('claude-opus-4-1', 'claude-sonnet-4-20250514', 'claude-sonnet-4-5')),
      OPENAI_API_KEY: 'o',
      OPENAI_BASE_URL: await listing(
        data('whisper-1', 'gpt-4o', 'gpt-4.1', 'gpt-5', 'gpt-5.6-sol', 'gpt-5.6-terra', 'text-embedding-3-small'),
      ),
      GEMINI_API_KEY: 'g',
      GOOGLE_GEMINI_BASE_URL: await listing({
        models: [
          gemini('aqa', 'generateAnswer'),
          ...['2.5-pro', '3-flash', '3-pro-preview'].map((name) => gemini(`gemini-${name}`, 'generateContent')),
        ],
      }),
      OLLAMA_HOST: await listing({
        models: ['llama3:8b', 'nomic-embed-text', 'qwen2.5-coder'].map((name) => ({ name })),
      }),
    });
    const providers = { work: { type: 'openai-compatible', baseUrl: (await refusing()).url } } as const;
    const source = { settings: settingsWith({ providers }), providers: { vscode: offering('copilot/a') } };
    assert.deepEqual(await discoverModels(source, neverAborted), [
      { provider: 'vscode', models: ['copilot/a'] },
      { provider: 'anthropic', models: ['claude-sonnet-4-5', 'claude-sonnet-4-20250514', 'claude-opus-4-1'] },
      { provider: 'openai', models: ['gpt-5.6-terra', 'gpt-5.6-sol', 'gpt-5', 'gpt-4.1', 'gpt-4o'] },
      { provider: 'google', models: ['gemini-3-pro-preview', 'gemini-3-flash', 'gemini-2.5-pro'] },
      { provider: 'ollama', models: ['qwen2.5-coder', 'llama3:8b'] },
      { provider: 'work', models: [], problem: 'Invalid API key' },
    ]);
  });

  it('ends when it is cancelled', async () => {
    const controller = new AbortController();
    process.env.OLLAMA_HOST = (await serve(() => controller.abort(new Error('Stop')))).url;
    await assert.rejects(discoverModels({ settings }, controller.signal), /Stop/);
  });
});

describe('prices', () => {
  isolateProviders();
  const usage = { inputTokens: 100_000, outputTokens: 10_000 };
  const priced = settingsWith({
    providers: {
      work: { type: 'openai-compatible', baseUrl: 'http://127.0.0.1:1/v1' },
      box: { type: 'ollama', baseUrl: 'http://box:11434' },
    },
    modelOptions: { 'work/coder': { price: { input: 2, output: 10 } } },
  });

  for (const [model, dollars] of [
    ['work/coder', 0.3],
    ['work/gpt-4o', undefined],
    ['openai/gpt-4o', 0.35],
    ['openai/no-such-model', undefined],
    ['anthropic/claude-sonnet-4-5', 0.45],
    ['google/gemini-2.5-pro', 0.225],
    ['openrouter/openai/gpt-4o', 0.35],
    ['vscode/gpt-4o', undefined],
    ['local/smollm2-135m', 0],
    ['ollama/llama3', 0],
    ['ollama/gpt-oss:120b-cloud', undefined],
    ['box/llama3', 0],
  ] as const) {
    it(`${model} costs ${dollars ?? 'an unknown sum'}`, async () => {
      assert.equal((await priceCall(model, usage, priced))?.toFixed(6), dollars?.toFixed(6));
    });
  }

  it('charges cached tokens at their own rate', async () => {
    const cost = await priceCall('anthropic/claude-sonnet-4-5', { ...usage, cacheReadTokens: 100_000 }, priced);
    assert.equal(cost?.toFixed(6), '0.180000');
  });
});
