import assert from 'node:assert/strict';
import { status } from '../../../src/cli/commands/gate';
import { choose } from '../../../src/cli/commands/models';
import { loadSettings, saveSetting } from '../../../src/core/base/config';
import { isolateProviders, neverAborted, sendJson, serve } from '../../support/wire-server';

describe('darn models choose', () => {
  isolateProviders();
  const terminal = { signal: neverAborted, say() {} };

  async function answering(code: number) {
    const { url, requests } = await serve((_, response) => sendJson(response, {}, code));
    saveSetting('providers', { p: { type: 'openai-compatible', baseUrl: url } });
    return requests;
  }

  it('saves no model that its provider does not have, unless told not to test', async () => {
    const requests = await answering(404);
    await assert.rejects(choose(['p/old'], { test: true }, terminal), {
      code: 'provider_unavailable',
      hint: /--no-test/,
    });
    assert.deepEqual(loadSettings().models, []);
    assert.match(JSON.stringify(status().lines), /p\/old.*stopped.*not available/);
    await choose(['p/old'], { test: false }, terminal);
    assert.deepEqual([loadSettings().models, requests.length], [['p/old'], 1]);
  });

  it('saves one whose key is still to come', async () => {
    await answering(401);
    await choose(['p/new'], { test: true }, terminal);
    assert.deepEqual(loadSettings().models, ['p/new']);
  });
});
