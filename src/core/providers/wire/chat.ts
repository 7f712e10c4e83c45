// Chat Completions, spoken directly. Through the SDK's web streams a call cost more than all the rest of a unit.
import { createParser } from 'eventsource-parser';
import { type Message, type ModelRequest, type Provider, ProviderFault, type Reply } from '../provider';
import { ChatReply, type ChatReplay } from './chat-reply';
import type { Endpoint } from './endpoint';
import { argumentsOf, portableHistory } from './history';
import { bearer, MAX_ERROR_CHARS, notAStream, readBody, request } from './http';

/** An OpenAI-compatible server, or OpenRouter. */
export function chatProvider(endpoint: Endpoint): Provider {
  let asksForUsage = true;
  return {
    listModels: async (signal) => (await import('./models')).listModels(endpoint, signal),
    async send(model, modelRequest, { signal, onProgress }) {
      const streamOptions = asksForUsage ? { include_usage: true } : undefined;
      const body = JSON.stringify({ ...toBody(endpoint, model, modelRequest), stream_options: streamOptions });
      const call = { headers: bearer(endpoint.key), body, signal };
      const response = await request(`${endpoint.baseUrl}/chat/completions`, call).catch((error: unknown) => {
        if (!streamOptions || !refusesUsage(error)) throw error;
        asksForUsage = false;
        throw new ProviderFault({ kind: 'transient' }, error.message, error.status);
      });
      return readReply(readBody(response, signal), `${endpoint.name}/${model}`, onProgress);
    },
  };
}

function refusesUsage(error: unknown): error is ProviderFault {
  const isRefusal = error instanceof ProviderFault && error.diagnosis.kind === 'bad-request';
  return isRefusal && /stream_options|include_usage/.test(error.message);
}

function toBody({ name, type }: Endpoint, model: string, request: ModelRequest): object {
  const { system, messages, tools, temperature, maxTokens } = request;
  return {
    model,
    tools: tools?.length ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
    messages: [
      ...(system.trim() ? [{ role: 'system', content: system }] : []),
      ...portableHistory(messages, `${name}/${model}`).map(toChatMessage),
    ],
    temperature,
    max_tokens: maxTokens,
    cache_control: type === 'openrouter' && model.startsWith('anthropic/') ? { type: 'ephemeral' } : undefined,
    stream: true,
  };
}

function toChatMessage(message: Message): object {
  const { role, text: content } = message;
  if (message.role === 'user') return { role, content };
  if (message.role === 'tool') return { role, content, tool_call_id: message.callId };
  const { fields, extras = [] } = (message.replay?.parts ?? {}) as Partial<ChatReplay>;
  const calls = message.calls.map(({ id, name, input }, index) => ({
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(argumentsOf(input)) },
    extra_content: extras[index] ?? undefined,
  }));
  return { role, content: content || null, tool_calls: calls.length > 0 ? calls : undefined, ...fields };
}

async function readReply(chunks: AsyncIterable<Buffer>, model: string, onProgress: () => void): Promise<Reply> {
  const reply = new ChatReply();
  const parser = createParser({ onEvent: ({ data }) => data !== '[DONE]' && reply.add(data) && onProgress() });
  const decoder = new TextDecoder();
  let start = '';
  for await (const chunk of chunks) {
    const text = decoder.decode(chunk, { stream: true });
    if (start.length < MAX_ERROR_CHARS) start += text;
    parser.feed(text);
  }
  // Some servers end the stream without closing its last event.
  parser.feed('\n\n');
  const fault = notAStream(start);
  if (fault) throw fault;
  return reply.build(model);
}
