import { createHash } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { type Seen, serve } from './wire-server';

type Tensors = Record<string, { shape: number[]; weight: (row: number, column: number) => number }>;

/** The files of a made-up Llama checkpoint with one layer and two heads of 16 rows. */
export function tinyCheckpoint(tensors: Tensors): Record<string, Buffer> {
  const header: Record<string, object> = { __metadata__: { format: 'pt' } };
  let end = 0;
  const data = Object.entries(tensors).map(([name, { shape, weight }]) => {
    const [width, count] = [shape.at(-1)!, shape.reduce((a, b) => a * b)];
    const floats = Float32Array.from({ length: count }, (_, at) => weight(Math.floor(at / width), at % width));
    header[name] = { dtype: 'BF16', shape, data_offsets: [end, (end += count * 2)] };
    return Buffer.from(Uint16Array.from(new Uint32Array(floats.buffer), (bits) => bits >>> 16).buffer);
  });
  const json = (value: object) => Buffer.from(JSON.stringify(value));
  const length = Buffer.from(BigUint64Array.of(BigInt(json(header).length)).buffer);
  return {
    'model.safetensors': Buffer.concat([length, json(header), ...data]),
    'tokenizer_config.json': json({ chat_template: '{{ messages }}' }),
    'tokenizer.json': json({
      model: { vocab: { '<end>': 0, a: 1, constructor: 2 }, merges: ['a a', ['a', 'b']] },
      added_tokens: [{ id: 0, content: '<end>', special: true }],
    }),
    'config.json': json({
      hidden_size: 32,
      intermediate_size: 64,
      max_position_embeddings: 512,
      num_attention_heads: 2,
      num_hidden_layers: 1,
      num_key_value_heads: 2,
      rms_norm_eps: 1e-5,
      rope_theta: 10_000,
      vocab_size: 4,
      bos_token_id: 0,
      eos_token_id: 0,
    }),
  };
}

type Deliver = (response: ServerResponse, bytes: Buffer, request: Seen) => unknown;

/** Points HF_ENDPOINT at a hub that, like the real one, redirects to storage and tags small files the way Git does. */
export async function startHub(
  files: Record<string, Buffer>,
  deliver: Deliver = (response, bytes) => response.end(bytes),
) {
  const downloads: Seen[] = [];
  const { url } = await serve((request, response) => {
    const name = request.url.split('/').at(-1)!;
    const file = files[name];
    if (!file) return response.writeHead(403).end();
    if (!request.url.startsWith('/storage/')) {
      const large = {
        'x-linked-size': file.length,
        'x-linked-etag': `"${createHash('sha256').update(file).digest('hex')}"`,
      };
      return response.writeHead(302, { location: `/storage/${name}`, ...(!name.endsWith('.json') && large) }).end();
    }
    const from = Number(/\d+/.exec(request.headers.range ?? '0'));
    const etag = `"${createHash('sha1').update(`blob ${file.length}\0`).update(file).digest('hex')}"`;
    response.statusCode = from ? 206 : 200;
    response.setHeader('etag', etag).setHeader('content-length', file.length - from);
    if (request.method === 'HEAD') return response.end();
    downloads.push(request);
    return deliver(response, file.subarray(from), request);
  });
  process.env.HF_ENDPOINT = `${url}/`;
  return downloads;
}
