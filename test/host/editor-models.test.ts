import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { RunEvent } from '../../src/core/run/record/events';
import { consentedModels, editorModels } from '../../src/extension/models/editor-models';
import { writeFiles } from '../support/folders';
import { darn, type Reply, stage, workspace } from './stage';

describe("the editor's own models", () => {
  const ask = { id: 'a', agent: 'ask', prompt: 'Say hello.' };
  const never = () => new Promise(() => {});

  async function run(signal?: AbortSignal) {
    const events: RunEvent[] = [];
    const result = await (
      await darn()
    ).runPipeline({ pipeline: 'job', signal, onEvent: (event) => events.push(event) });
    return { ...result, events };
  }

  const failing =
    (error: Error, first?: string): Reply =>
    async (say) => {
      if (first) say(first);
      await sleep(20);
      throw error;
    };

  it('makes a tool-call round trip, with the system text in the first user message', async () => {
    const call = new vscode.LanguageModelToolCallPart('call-1', 'write_file', { path: 'made.txt', content: 'made\n' });
    const requests = await stage([{ id: 'a', agent: 'writer', prompt: 'Make a file.' }], [(say) => say(call)]);
    const { status, usage } = await run();
    assert.equal(status, 'succeeded');
    assert.equal(readFileSync(join(workspace, 'made.txt'), 'utf8'), 'made\n');
    assert.ok(requests[0].tools.includes('write_file'));
    const { User, Assistant } = vscode.LanguageModelChatMessageRole;
    const [, called, answered] = requests[1].messages;
    assert.deepEqual(
      requests[1].messages.map(({ role }) => role),
      [User, Assistant, User],
    );
    assert.deepEqual((called.content[0] as typeof call).input, call.input);
    assert.equal((answered.content[0] as vscode.LanguageModelToolResultPart).callId, 'call-1');
    assert.equal(usage.calls, 2);
    assert.equal(usage.costUsd, null);
  });

  const resent: Record<string, Reply> = {
    'a reset': failing(new Error('read ECONNRESET'), 'Hel'),
    'a stall': (say) => (say('Hel'), never()),
    'an error in the stream': failing(new Error('Server error: 500'), 'Hel'),
    'a rate limit in another language': failing(
      Object.assign(new Error('Zu viele Anfragen.'), { name: 'ChatRateLimited' }),
    ),
  };
  for (const [fault, reply] of Object.entries(resent)) {
    it(`resends after ${fault}, and keeps none of the broken answer`, async () => {
      const requests = await stage([ask], [reply, 'Hello.'], { idleTimeoutMs: 2000 });
      const { steps, events } = await run();
      assert.equal(steps[0].output, 'Hello.');
      assert.equal(requests.length, 2);
      assert.ok(!events.some((event) => event.type === 'attempt-started' && event.strategy));
    });
  }

  it('does not take an answer that ends inside a code block for a whole one', async () => {
    await stage([ask], ['```js\nconst a =', '```js\nconst a = 1;\n```']);
    assert.match((await run()).steps[0].output, /a = 1;/);
  });

  it('sends nothing for another extension until the user has consented', async () => {
    const requests = await stage([ask], ['Hello.']);
    const [name] = await editorModels.listModels(new AbortController().signal);
    const provider = consentedModels({ canSendRequest: () => undefined } as never);
    const stream = { signal: new AbortController().signal, onProgress() {} };
    await assert.rejects(provider.send(name, { system: '', messages: [] }, stream), { diagnosis: { kind: 'auth' } });
    assert.equal(requests.length, 0);
  });

  it('repairs a stream that ends before its first word', async () => {
    await stage([ask], [() => {}, 'Hello.']);
    const { steps, events } = await run();
    assert.equal(steps[0].output, 'Hello.');
    assert.ok(events.some((event) => event.type === 'attempt-started' && event.strategy === 're-prompt'));
  });

  const stopping: Record<string, Error> = {
    quota: Object.assign(new Error('Kontingent erschöpft.'), { name: 'ChatQuotaExceeded' }),
    auth: vscode.LanguageModelError.NoPermissions('Nein.'),
  };
  for (const [kind, error] of Object.entries(stopping)) {
    it(`stops the provider at once on ${kind}`, async () => {
      const requests = await stage([ask], [failing(error)]);
      const result = await run();
      assert.equal(result.error?.code, 'provider_unavailable');
      assert.equal(result.events.findLast((event) => event.type === 'gate-changed')?.gate.kind, kind);
      assert.equal(requests.length, 1);
    });
  }

  it('tells refused consent as that, and not as a missing key', async () => {
    await stage([ask], [failing(stopping.auth)]);
    assert.match((await run()).error?.hint ?? '', /^Allow it/);
  });

  for (const [message, strategies] of [
    ['Response too long.', ['re-prompt']],
    ['Invalid JSON for tool call', []],
  ] as const) {
    it(`takes "${message}" for the model's slip`, async () => {
      await stage([ask], [failing(new Error(message), 'Hel'), 'Hello.']);
      const { steps, events, usage } = await run();
      assert.deepEqual([steps[0].output, usage.premiumRequests], ['Hello.', 2]);
      assert.deepEqual(
        events.flatMap((event) => (event.type === 'attempt-started' && event.strategy) || []),
        strategies,
      );
      assert.ok(events.every((event) => event.type !== 'resent' || event.failure.category === 'llm-error'));
    });
  }

  it('falls back from a model that the editor does not have', async () => {
    await stage([ask], ['Hello.'], { models: ['vscode/test/gone', 'vscode/scripted'] });
    assert.equal((await run()).steps[0].output, 'Hello.');
  });

  it('cancels a stream that never ends', async () => {
    const stop = new AbortController();
    await stage([ask], [(say) => (say('Hel'), stop.abort(), never())]);
    assert.equal((await run(stop.signal)).status, 'cancelled');
  });

  it('sends one request at a time', async () => {
    let [open, most] = [0, 0];
    const slow: Reply = async (say) => {
      most = Math.max(most, ++open);
      await sleep(50);
      open--;
      say('Hello.');
    };
    writeFiles(workspace, { 'many/1.md': '1', 'many/2.md': '2', 'many/3.md': '3' });
    await stage([{ ...ask, forEach: 'many/*', concurrency: 3 }], [slow, slow, slow]);
    assert.equal((await run()).steps[0].done, 3);
    assert.equal(most, 1);
  });
});
