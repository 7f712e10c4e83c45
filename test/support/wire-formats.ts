/** A reply to put on the wire. Arguments given as a string are sent as they are, where the format allows it. */
export interface Said {
  text?: string;
  call?: { id: string; name: string; input: string };
  /** Signed reasoning that comes before the rest. */
  signature?: string;
  finish?: 'length' | 'filter';
}

export interface WireFormat {
  path: string;
  keyHeader: [name: string, prefix: string];
  /** The stream's pieces. Those of `end` carry the finish reason and the usage: 100 tokens in, 20 out. */
  stream(said: Said): { start: string[]; end: string[] };
  keepAlive: string;
  overloaded: string;
  /** The calls and the results in a request, by id where the format has ids. */
  exchanged(body: Json): { calls: [string, string, unknown][]; results: [string, string][] };
}

// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Json = any;

const sse = (event: object) => `data: ${JSON.stringify(event)}\n\n`;
const named = (type: string, rest: object = {}) => `event: ${type}\n${sse({ type, ...rest })}`;
const line = (event: object) => `${JSON.stringify(event)}\n`;
const when = <T>(condition: unknown, ...pieces: T[]) => (condition ? pieces : []);
const halves = (text = '') => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
const pick = (items: Json[], key: string, value: string) => items.filter((item) => item[key] === value);

const chat: WireFormat = {
  path: '/v1/chat/completions',
  keyHeader: ['authorization', 'Bearer '],
  stream({ text, call, signature, finish }) {
    const delta = (delta: object, rest?: object) => sse({ choices: [{ index: 0, delta, ...rest }] });
    const calls = (fields: object) => delta({ tool_calls: [{ index: 0, ...fields }] });
    const reason = { length: 'length', filter: 'content_filter', stop: call ? 'tool_calls' : 'stop' }[finish ?? 'stop'];
    return {
      start: [
        delta({ role: 'assistant', content: '' }),
        ...when(
          signature,
          delta({ reasoning: 'Hm', reasoning_details: [{ type: 'reasoning.text', text: 'Hm' }] }),
          delta({ reasoning_details: [{ type: 'reasoning.text', signature }] }),
        ),
        ...when(text, ...halves(text).map((content) => delta({ content }))),
        ...when(
          call,
          calls({ id: call?.id, type: 'function', function: { name: call?.name, arguments: '' } }),
          ...halves(call?.input).map((piece) => calls({ function: { arguments: piece } })),
        ),
      ],
      end: [
        delta({}, { finish_reason: reason }),
        sse({ choices: [], usage: { prompt_tokens: 100, completion_tokens: 20 } }),
        'data: [DONE]\n\n',
      ],
    };
  },
  keepAlive: `: waiting\n\n${sse({ choices: [{ index: 0, delta: { content: '' } }] })}`,
  overloaded: sse({ error: { code: 502, message: 'Overloaded' }, choices: [{ delta: {}, finish_reason: 'error' }] }),
  exchanged: ({ messages }) => ({
    calls: messages
      .flatMap((message: Json) => message.tool_calls ?? [])
      .map(({ id, function: called }: Json) => [id, called.name, JSON.parse(called.arguments)]),
    results: pick(messages, 'role', 'tool').map((result) => [result.tool_call_id, result.content]),
  }),
};

const responses: WireFormat = {
  path: '/v1/responses',
  keyHeader: ['authorization', 'Bearer '],
  stream({ text, call, signature, finish }) {
    const item = (state: string, index: number, item: object) =>
      named(`response.output_item.${state}`, { output_index: index, item });
    const thought = { type: 'reasoning', id: 'rs_1', encrypted_content: signature };
    const message = { type: 'message', id: 'msg_1' };
    const called = { type: 'function_call', id: 'fc_1', call_id: call?.id, name: call?.name };
    const usage = { input_tokens: 100, output_tokens: 20 };
    const reason = finish === 'length' ? 'max_output_tokens' : 'content_filter';
    return {
      start: [
        named('response.created', { response: { id: 'resp_1', created_at: 1, model: 'm' } }),
        ...when(signature, item('added', 0, thought), item('done', 0, thought)),
        ...when(
          text,
          item('added', 1, message),
          ...halves(text).map((delta) => named('response.output_text.delta', { item_id: 'msg_1', delta })),
          item('done', 1, message),
        ),
        ...when(
          call,
          item('added', 2, { ...called, arguments: '' }),
          ...halves(call?.input).map((delta) =>
            named('response.function_call_arguments.delta', { item_id: 'fc_1', output_index: 2, delta }),
          ),
          ...when(!finish, item('done', 2, { ...called, arguments: call?.input, status: 'completed' })),
        ),
      ],
      end: [
        finish
          ? named('response.incomplete', { response: { usage, incomplete_details: { reason } } })
          : named('response.completed', { response: { usage } }),
      ],
    };
  },
  keepAlive: named('keepalive', { sequence_number: 3 }),
  overloaded: named('response.failed', {
    sequence_number: 4,
    response: { error: { code: 'server_error', message: 'Overloaded' } },
  }),
  exchanged: ({ input }) => ({
    calls: pick(input, 'type', 'function_call').map((call) => [call.call_id, call.name, JSON.parse(call.arguments)]),
    results: pick(input, 'type', 'function_call_output').map((result) => [result.call_id, result.output]),
  }),
};

const anthropic: WireFormat = {
  path: '/v1/messages',
  keyHeader: ['x-api-key', ''],
  stream({ text, call, signature, finish }) {
    const block = (index: number, start: object, deltas: object[]) => [
      named('content_block_start', { index, content_block: start }),
      ...deltas.map((delta) => named('content_block_delta', { index, delta })),
      named('content_block_stop', { index }),
    ];
    const thoughts = [
      { type: 'thinking_delta', thinking: 'Hm' },
      { type: 'signature_delta', signature },
    ];
    const texts = halves(text).map((piece) => ({ type: 'text_delta', text: piece }));
    const inputs = halves(call?.input).map((piece) => ({ type: 'input_json_delta', partial_json: piece }));
    const reason = { length: 'max_tokens', filter: 'refusal', stop: call ? 'tool_use' : 'end_turn' }[finish ?? 'stop'];
    const usage = { input_tokens: 10, cache_read_input_tokens: 60, cache_creation_input_tokens: 30 };
    return {
      start: [
        named('message_start', { message: { id: 'msg_1', role: 'assistant', usage } }),
        ...when(signature, ...block(0, { type: 'thinking', thinking: '' }, thoughts)),
        ...when(text, ...block(1, { type: 'text', text: '' }, texts)),
        ...when(call, ...block(2, { type: 'tool_use', id: call?.id, name: call?.name, input: {} }, inputs)),
      ],
      end: [
        named('message_delta', { delta: { stop_reason: reason }, usage: { output_tokens: 20 } }),
        named('message_stop'),
      ],
    };
  },
  keepAlive: named('ping'),
  overloaded: named('error', { error: { type: 'overloaded_error', message: 'Overloaded' } }),
  exchanged({ messages }) {
    const blocks = messages.flatMap((message: Json) => message.content);
    return {
      calls: pick(blocks, 'type', 'tool_use').map(({ id, name, input }) => [id, name, input]),
      results: pick(blocks, 'type', 'tool_result').map((result) => [result.tool_use_id, result.content]),
    };
  },
};

const google: WireFormat = {
  path: '/v1beta/models/m:streamGenerateContent?alt=sse',
  keyHeader: ['x-goog-api-key', ''],
  stream({ text, call, signature, finish }) {
    const part = (part: object) => sse({ candidates: [{ content: { role: 'model', parts: [part] } }] });
    const finishReason = { length: 'MAX_TOKENS', filter: 'SAFETY', stop: 'STOP' }[finish ?? 'stop'];
    const functionCall = call && { id: call.id, name: call.name, args: JSON.parse(call.input) };
    const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 15, thoughtsTokenCount: 5 };
    return {
      start: [
        ...when(text, ...halves(text).map((piece) => part({ text: piece }))),
        ...when(call, part({ functionCall, thoughtSignature: signature })),
      ],
      end: [sse({ candidates: [{ finishReason }], usageMetadata })],
    };
  },
  keepAlive: ': waiting\n\n',
  overloaded: sse({ error: { code: 503, message: 'Overloaded', status: 'UNAVAILABLE' } }),
  exchanged({ contents }) {
    const parts = (kind: string) =>
      contents.flatMap((turn: Json) => turn.parts.flatMap((part: Json) => part[kind] ?? []));
    return {
      calls: parts('functionCall').map(({ id, name, args }: Json) => [id, name, args]),
      results: parts('functionResponse').map(({ id, response }: Json) => [id, response.content]),
    };
  },
};

const ollama: WireFormat = {
  path: '/api/chat',
  keyHeader: ['authorization', 'Bearer '],
  stream({ text, call, signature, finish }) {
    const message = (fields: object) => line({ message: { role: 'assistant', content: '', ...fields }, done: false });
    const called = call && { id: call.id, function: { name: call.name, arguments: JSON.parse(call.input) } };
    return {
      start: [
        ...when(signature, message({ thinking: signature })),
        ...when(text, ...halves(text).map((content) => message({ content }))),
        ...when(call, message({ tool_calls: [called] })),
      ],
      end: [line({ done: true, done_reason: finish ?? 'stop', prompt_eval_count: 100, eval_count: 20 })],
    };
  },
  keepAlive: line({ message: { role: 'assistant', content: '' }, done: false }),
  overloaded: line({ error: 'Overloaded' }),
  exchanged: ({ messages }) => ({
    calls: messages
      .flatMap((message: Json) => message.tool_calls ?? [])
      .map(({ id, function: called }: Json) => [id, called.name, called.arguments]),
    results: pick(messages, 'role', 'tool').map((result) => [result.tool_call_id, result.content]),
  }),
};

export const FORMATS = { openai: responses, 'openai-compatible': chat, openrouter: chat, anthropic, google, ollama };
