import { gguf } from '@huggingface/gguf';
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { homePath } from '../../../src/core/base/paths';
import type { InstallProgress } from '../../../src/core/providers/local/download';
import { installLocalModel } from '../../../src/core/providers/local/install';
import { HUB_MODELS, isLocalModelReady, modelFile, runtimeFolder } from '../../../src/core/providers/local/models';
import { makeFolder } from '../../support/folders';
import { startHub, tinyCheckpoint } from '../../support/wire-hub';
import { isolateProviders, sendJson, serve } from '../../support/wire-server';

const QWEN = HUB_MODELS[0].id;
const content = Buffer.from(Array.from({ length: 50_000 }, (_, at) => at % 251));
const files = { 'qwen2.5-coder-1.5b-instruct-q4_k_m.gguf': content };
const missing = (message: RegExp) => ({ code: 'dependency_missing', message });
const assertInstalled = () => assert.ok(readFileSync(modelFile(QWEN)!).equals(content));

describe('installing a local model', () => {
  isolateProviders();

  describe('with the runtime in place', () => {
    beforeEach(() => void mkdirSync(runtimeFolder(), { recursive: true }));

    it('downloads the default once, with progress, and leaves nothing else behind', async () => {
      const downloads = await startHub(files);
      const seen: InstallProgress[] = [];
      assert.equal(isLocalModelReady(QWEN), false);
      await Promise.all([1, 2].map(() => installLocalModel(QWEN, { onProgress: (progress) => seen.push(progress) })));
      assertInstalled();
      assert.equal(isLocalModelReady('qwen2.5-coder-1.5b'), true);
      assert.equal(downloads.length, 1);
      assert.ok(seen.some(({ doneBytes, totalBytes }) => doneBytes === 50_000 && totalBytes === 50_000));
      assert.deepEqual(readdirSync(homePath('local', 'models')), ['qwen2.5-coder-1.5b.gguf']);
    });

    it('carries on after a dropped connection', async () => {
      const downloads = await startHub(files, async (response, bytes) => {
        if (bytes.length < 30_000) return response.end(bytes);
        await sleep(200, response.write(bytes.subarray(0, 30_000)));
        response.destroy();
      });
      await installLocalModel(QWEN);
      assertInstalled();
      assert.equal(downloads.at(-1)?.headers.range, 'bytes=30000-');
    });

    for (const honoursRange of [true, false]) {
      it(`carries on after a cancel, from a server that ${honoursRange ? 'honours' : 'ignores'} ranges`, async () => {
        const downloads = await startHub(files, (response, bytes, { headers }) => {
          if (!headers.range) return response.write(bytes.subarray(0, 1000));
          if (honoursRange) return response.end(bytes);
          response.writeHead(200, { 'content-length': content.length }).end(content);
        });
        const controller = new AbortController();
        const onProgress = () => controller.abort(new Error('Stop'));
        await assert.rejects(installLocalModel(QWEN, { signal: controller.signal, onProgress }), /Stop/);
        assert.equal(isLocalModelReady(QWEN), false);
        await installLocalModel(QWEN);
        assertInstalled();
        assert.equal(downloads[1].headers.range, 'bytes=1000-');
      });
    }

    it('throws away a download that does not match its checksum', async () => {
      await startHub(files, (response, bytes) => response.end(Buffer.alloc(bytes.length)));
      await assert.rejects(installLocalModel(QWEN), missing(/checksum/));
      assert.equal(isLocalModelReady(QWEN), false);
      await startHub(files);
      await installLocalModel(QWEN);
      assertInstalled();
    });

    it('gives up on a download that makes no progress', async () => {
      const downloads = await startHub(files, (response) => response.writeHead(503, { 'content-length': 0 }).end());
      await assert.rejects(installLocalModel(QWEN), missing(/HTTP 503/));
      assert.equal(downloads.length, 3);
    });

    it('converts a checkpoint to GGUF', async () => {
      const weight = (row: number, column: number) => ((row + 1) * (column - 16)) / 4096;
      await startHub(
        tinyCheckpoint({
          'model.embed_tokens.weight': { shape: [4, 32], weight: (row, column) => row && weight(row, column) },
          'model.layers.0.self_attn.q_proj.weight': { shape: [32, 32], weight },
          'model.norm.weight': { shape: [32], weight },
        }),
      );
      await installLocalModel('smollm2-135m');

      const path = modelFile('smollm2-135m')!;
      const { metadata, tensorInfos, tensorDataOffset } = await gguf(path, { allowLocalFile: true });
      const values = metadata as Record<string, unknown>;
      assert.deepEqual(values['tokenizer.ggml.tokens'], ['<end>', 'a', 'constructor', '[PAD3]']);
      assert.deepEqual(values['tokenizer.ggml.token_type'], [3, 1, 1, 5]);
      assert.deepEqual(values['tokenizer.ggml.merges'], ['a a', 'a b']);
      assert.equal(values['llama.context_length'], 512);
      assert.deepEqual(
        tensorInfos.map(({ name, shape, dtype }) => `${name} ${shape.join('x')} ${dtype}`),
        ['token_embd.weight 32x4 8', 'blk.0.attn_q.weight 32x32 8', 'output_norm.weight 32 0'],
      );
      const [embedding, query, norm] = tensorInfos.map(({ offset }) =>
        readFileSync(path).subarray(Number(tensorDataOffset + offset)),
      );
      assert.ok(embedding.subarray(0, 34).equals(Buffer.alloc(34)));
      assert.equal(norm.readFloatLE(4), weight(0, 1));
      for (const [row, source] of [0, 8, 1, 9].entries()) {
        for (const head of [0, 16]) {
          const block = query.subarray((head + row) * 34);
          const [exponent, fraction] = [block.readUInt16LE() >> 10, (block.readUInt16LE() & 1023) / 1024];
          const scale = exponent ? 2 ** (exponent - 15) * (1 + fraction) : 2 ** -14 * fraction;
          for (let column = 0; column < 32; column++) {
            assert.ok(Math.abs(block.readInt8(2 + column) * scale - weight(head + source, column)) < scale * 1.1);
          }
        }
      }
    });

    it('refuses a checkpoint that it cannot convert', async () => {
      await startHub(tinyCheckpoint({ 'model.experts.weight': { shape: [32], weight: () => 1 } }));
      await assert.rejects(installLocalModel('smollm2-135m'), missing(/model\.experts\.weight/));
      assert.equal(isLocalModelReady('smollm2-135m'), false);
    });
  });

  it('says why the hub cannot be used, before it installs the runtime', async () => {
    await assert.rejects(installLocalModel(QWEN), { ...missing(/Could not download Qwen/), hint: /HF_ENDPOINT/ });
    await startHub({});
    await assert.rejects(installLocalModel(QWEN), { ...missing(/HTTP 403/), hint: /another local model/ });
    assert.deepEqual(
      readdirSync(homePath('local')).filter((name) => !name.startsWith('owner-')),
      ['models'],
    );
  });

  it('says why npm failed, before the long download', async () => {
    const downloads = await startHub(files);
    const registry = await serve((_, response) => sendJson(response, {}, 404));
    Object.assign(process.env, { npm_config_registry: registry.url, npm_config_cache: makeFolder() });
    await assert.rejects(installLocalModel(QWEN), missing(/node-llama-cpp.*404/));
    process.env.PATH = makeFolder();
    await assert.rejects(installLocalModel(QWEN), { code: 'dependency_missing', hint: /npm .* on the PATH/ });
    assert.equal(downloads.length, 0);
  });

  it('refuses an unknown name and a file that is not there', async () => {
    await assert.rejects(installLocalModel('smolm2-1.7b'), {
      code: 'validation_error',
      message: /"local\/smollm2-1.7b"/,
    });
    await assert.rejects(installLocalModel(`local/${homePath('none.gguf')}`), { code: 'not_found' });
  });
});
