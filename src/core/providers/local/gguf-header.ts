import { type GGUFTypedMetadata, GGUFValueType as Type, serializeGgufMetadata } from '@huggingface/gguf';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

const ALIGNMENT = 32;

export interface LlamaConfig {
  hidden_size: number;
  intermediate_size: number;
  max_position_embeddings: number;
  num_attention_heads: number;
  num_hidden_layers: number;
  num_key_value_heads: number;
  rms_norm_eps: number;
  rope_theta: number;
  vocab_size: number;
  bos_token_id: number;
  eos_token_id: number;
}

export interface TensorInfo {
  name: string;
  /** Rows first, as safetensors has it. */
  shape: number[];
  isQuantized: boolean;
  offset: number;
}

interface Tokenizer {
  model: { vocab: Record<string, number>; merges: (string | string[])[] };
  added_tokens: { id: number; content: string; special: boolean }[];
}

const TENSOR_TYPE = { f32: 0, q8: 8 };
const TOKEN_TYPE = { normal: 1, control: 3, added: 4, unused: 5 };
const MOSTLY_Q8 = 7;

export const readJson = async <T>(folder: string, name: string): Promise<T> =>
  JSON.parse(await readFile(join(folder, name), 'utf8')) as T;

export const aligned = (size: number): number => Math.ceil(size / ALIGNMENT) * ALIGNMENT;

/** Everything in a GGUF file that comes before the weights. */
export async function ggufHeader(folder: string, config: LlamaConfig, tensors: TensorInfo[]): Promise<Buffer> {
  const metadata = {
    version: count(3),
    tensor_count: { type: Type.UINT64, value: BigInt(tensors.length) },
    'general.architecture': text('llama'),
    'general.file_type': count(MOSTLY_Q8),
    'general.quantization_version': count(2),
    'llama.vocab_size': count(config.vocab_size),
    'llama.context_length': count(config.max_position_embeddings),
    'llama.embedding_length': count(config.hidden_size),
    'llama.feed_forward_length': count(config.intermediate_size),
    'llama.block_count': count(config.num_hidden_layers),
    'llama.attention.head_count': count(config.num_attention_heads),
    'llama.attention.head_count_kv': count(config.num_key_value_heads),
    'llama.attention.layer_norm_rms_epsilon': { type: Type.FLOAT32, value: config.rms_norm_eps },
    'llama.rope.dimension_count': count(config.hidden_size / config.num_attention_heads),
    'llama.rope.freq_base': { type: Type.FLOAT32, value: config.rope_theta },
    ...(await tokenizerMetadata(folder, config)),
  };
  const start = serializeGgufMetadata(metadata as unknown as GGUFTypedMetadata, { alignment: 1 });
  const header = Buffer.concat([start, ...tensors.map(describeTensor)]);
  return Buffer.concat([header], aligned(header.length));
}

async function tokenizerMetadata(folder: string, config: LlamaConfig): Promise<object> {
  const { model, added_tokens: added } = await readJson<Tokenizer>(folder, 'tokenizer.json');
  const { chat_template: template } = await readJson<{ chat_template: string }>(folder, 'tokenizer_config.json');
  const tokens = Array.from({ length: config.vocab_size }, (_, id) => `[PAD${id}]`);
  const types = tokens.map(() => TOKEN_TYPE.unused);
  const enter = (id: number, token: string, type: number): void => {
    tokens[id] = token;
    types[id] = type;
  };
  for (const [token, id] of Object.entries(model.vocab)) enter(id, token, TOKEN_TYPE.normal);
  for (const { id, content, special } of added) enter(id, content, special ? TOKEN_TYPE.control : TOKEN_TYPE.added);
  const merges = model.merges.map((pair) => [pair].flat().join(' '));
  return {
    'tokenizer.ggml.model': text('gpt2'),
    'tokenizer.ggml.pre': text('smollm'),
    'tokenizer.ggml.tokens': { type: Type.ARRAY, subType: Type.STRING, value: tokens },
    'tokenizer.ggml.token_type': { type: Type.ARRAY, subType: Type.INT32, value: types },
    'tokenizer.ggml.merges': { type: Type.ARRAY, subType: Type.STRING, value: merges },
    'tokenizer.ggml.bos_token_id': count(config.bos_token_id),
    'tokenizer.ggml.eos_token_id': count(config.eos_token_id),
    'tokenizer.ggml.add_bos_token': { type: Type.BOOL, value: false },
    'tokenizer.chat_template': text(template),
  };
}

function describeTensor({ name, shape, isQuantized, offset }: TensorInfo): Buffer {
  const u32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer);
  const u64 = (value: number): Buffer => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
  const type = isQuantized ? TENSOR_TYPE.q8 : TENSOR_TYPE.f32;
  const dimensions = shape.toReversed().map(u64);
  return Buffer.concat([u64(name.length), Buffer.from(name), u32(shape.length), ...dimensions, u32(type), u64(offset)]);
}

const count = (value: number): object => ({ type: Type.UINT32, value });

const text = (value: string): object => ({ type: Type.STRING, value });
