import { createWriteStream } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { InstallControl } from './download';
import { aligned, ggufHeader, type LlamaConfig, readJson, type TensorInfo } from './gguf-header';
import { BLOCK_BYTES, BLOCK_WEIGHTS, quantize, widen } from './quantize';

/** Small enough that the editor stays responsive between two pieces. */
const PIECE_WEIGHTS = 2 ** 19;

const NAMES = new Map([
  ['embed_tokens', 'token_embd'],
  ['norm', 'output_norm'],
  ['lm_head', 'output'],
  ['input_layernorm', 'attn_norm'],
  ['post_attention_layernorm', 'ffn_norm'],
  ['q_proj', 'attn_q'],
  ['k_proj', 'attn_k'],
  ['v_proj', 'attn_v'],
  ['o_proj', 'attn_output'],
  ['gate_proj', 'ffn_gate'],
  ['up_proj', 'ffn_up'],
  ['down_proj', 'ffn_down'],
]);

interface Stored {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

interface Tensor extends TensorInfo {
  /** Where its weights are in the source. */
  position: number;
  weights: number;
  bytes: number;
}

/** Turns a SmolLM2 checkpoint (Llama architecture, bfloat16) into a Q8_0 GGUF file, a piece at a time. */
export async function convertToGguf(
  folder: string,
  target: string,
  { signal, onProgress, stage }: InstallControl & { stage: string },
): Promise<void> {
  const config = await readJson<LlamaConfig>(folder, 'config.json');
  const source = await open(join(folder, 'model.safetensors'));
  async function* content(): AsyncGenerator<Uint8Array> {
    const tensors = await planTensors(source);
    const totalBytes = tensors.reduce((sum, { bytes }) => sum + aligned(bytes), 0);
    yield await ggufHeader(folder, config, tensors);
    for (const tensor of tensors) {
      yield* convertTensor(source, tensor, config.hidden_size / config.num_attention_heads);
      yield Buffer.alloc(aligned(tensor.bytes) - tensor.bytes);
      onProgress({ stage, doneBytes: tensor.offset + aligned(tensor.bytes), totalBytes });
    }
  }
  await pipeline(content, createWriteStream(target, { flush: true }), { signal }).finally(() => source.close());
}

async function planTensors(source: FileHandle): Promise<Tensor[]> {
  const length = Number(Buffer.from(await read(source, 0, 8)).readBigUInt64LE());
  const stored = JSON.parse(Buffer.from(await read(source, 8, length)).toString()) as Record<string, Stored>;
  delete stored.__metadata__;
  let end = 0;
  return Object.entries(stored).map(([key, { dtype, shape, data_offsets: range }]) => {
    const part = NAMES.get(key.split('.').at(-2) ?? '');
    const isQuantized = shape.length === 2;
    if (!part || dtype !== 'BF16' || (isQuantized && shape[1]! % BLOCK_WEIGHTS)) {
      throw new Error(`its tensor ${key} is of a kind that cannot be converted.`);
    }
    const layer = /^model\.layers\.(\d+)\./.exec(key)?.[1];
    const weights = shape.reduce((product, size) => product * size);
    const bytes = isQuantized ? (weights / BLOCK_WEIGHTS) * BLOCK_BYTES : weights * 4;
    const offset = end;
    end += aligned(bytes);
    const name = `${layer ? `blk.${layer}.` : ''}${part}.weight`;
    return { name, shape, isQuantized, offset, position: 8 + length + range[0], weights, bytes };
  });
}

async function* convertTensor(source: FileHandle, tensor: Tensor, headRows: number): AsyncGenerator<Uint8Array> {
  const isRotary = /attn_[qk]\./.test(tensor.name);
  const step = isRotary ? headRows * tensor.shape[1]! : PIECE_WEIGHTS;
  for (let done = 0; done < tensor.weights; done += step) {
    const bytes = await read(source, tensor.position + done * 2, Math.min(step, tensor.weights - done) * 2);
    const weights = widen(new Uint16Array(bytes));
    if (!tensor.isQuantized) yield new Uint8Array(weights.buffer);
    else yield quantize(isRotary ? interleaveRows(weights, headRows) : weights);
  }
}

/** Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbours. */
function interleaveRows(head: Float32Array, rows: number): Float32Array {
  const width = head.length / rows;
  const result = new Float32Array(head.length);
  for (let row = 0; row < rows; row++) {
    const from = (row >> 1) + (row % 2) * (rows / 2);
    result.set(head.subarray(from * width, (from + 1) * width), row * width);
  }
  return result;
}

async function read(source: FileHandle, position: number, length: number): Promise<ArrayBuffer> {
  const { bytesRead, buffer } = await source.read(new Uint8Array(length), 0, length, position);
  if (bytesRead < length) throw new Error('its weights end too soon.');
  return buffer.buffer;
}
