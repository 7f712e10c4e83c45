import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { jsonOf } from '../../base/json';
import type { ModelOptions, Settings } from '../../base/settings';
import {
  type Message,
  type ModelRequest,
  type Provider,
  ProviderFault,
  type Reply,
  type StreamControl,
} from '../provider';
import { type Endpoint, isOllamaCloud, readVariable } from './endpoint';
import { EndedEarly, usageOf } from './finish';
import { argumentsOf, portableHistory } from './history';
import { bearerHeaders, faultInReply, MAX_ERROR_CHARS, readBody, request, requestJson } from './http';
import { overflow, promptLimit } from './window';

/** Ollama reloads a model whenever its window changes, so the window is fixed rather than fitted to each request. */
const DEFAULT_WINDOW = 16_384;
/** Ollama cannot be asked to count. Code and prose take more bytes for a token than this, so the count errs high. */
const BYTES_PER_TOKEN = 3;

const THINK = { none: false, minimal: 'low', low: 'low', medium: 'medium', high: 'high', xhigh: 'high', max: 'high' };

interface ModelCard {
  capabilities?: string[];
  parameters?: string;
  model_info?: Record<string, unknown>;
}

interface ChatEvent {
  error?: unknown;
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function?: { name?: string; arguments?: unknown } }[];
  };
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  /** A part of `prompt_eval_count`. */
  prompt_eval_cached_count?: number;
  eval_count?: number;
}

/** Ollama through its own API, since its OpenAI-compatible one cannot set the window. */
export function ollamaProvider(endpoint: Endpoint, settings: Settings): Omit<Provider, 'listModels'> {
  const cards = new Map<string, ModelCard>();

  async function describe(model: string, signal: AbortSignal): Promise<ModelOptions & { contextTokens: number }> {
    const call = { headers: bearerHeaders(endpoint), body: JSON.stringify({ model }), signal };
    const card =
      cards.get(model) ?? ((await requestJson(`${endpoint.baseUrl}/api/show`, call)) as ModelCard | null) ?? {};
    cards.set(model, card);
    const chosen = settings.modelOptions[`${endpoint.name}/${model}`]?.contextTokens;
    return {
      contextTokens: windowOf(card, isOllamaCloud(endpoint, model), chosen),
      edits: card.capabilities?.includes('tools') === false ? 'whole-file' : 'tools',
    };
  }

  return {
    describe,
    buffersToolCalls: true,
    async send(model, modelRequest, stream) {
      const id = `${endpoint.name}/${model}`;
      const { contextTokens: window } = await describe(model, stream.signal);
      const prompt = toChat(modelRequest, id);
      const size = estimateTokens(JSON.stringify(prompt));
      const limit = promptLimit(window, modelRequest.maxTokens);
      if (size > limit) throw overflow(limit, size);
      const options = {
        num_ctx: window,
        // The cloud has output limits of its own, and refuses a higher one.
        num_predict: modelRequest.maxTokens ?? (isOllamaCloud(endpoint, model) ? undefined : window),
        temperature: modelRequest.temperature,
      };
      const think = modelRequest.reasoningEffort && THINK[modelRequest.reasoningEffort];
      // Where the count was too low, `truncate` and `shift` make a recent Ollama refuse rather than forget.
      const body = JSON.stringify({ model, ...prompt, options, think, stream: true, truncate: false, shift: false });
      const call = { headers: bearerHeaders(endpoint), body, signal: stream.signal };
      const response = await request(`${endpoint.baseUrl}/api/chat`, call).catch((error: unknown) => {
        // Its refusal holds no numbers. All that is known is that the prompt alone fills the window.
        throw error instanceof ProviderFault && error.diagnosis.kind === 'context-limit'
          ? overflow(limit, window)
          : error;
      });
      const input = Readable.from(readBody(response, stream.signal));
      try {
        return await readReply(createInterface({ input }), id, stream);
      } finally {
        input.destroy();
        response.destroy();
      }
    },
  };
}

function windowOf({ model_info: info, parameters }: ModelCard, isCloud: boolean, chosen?: number): number {
  const trained = Number(info?.[`${String(info['general.architecture'])}.context_length`]) || Infinity;
  // The cloud ignores `num_ctx` and runs a model with its whole window.
  if (isCloud && trained < Infinity) return Math.min(trained, chosen ?? trained);
  const preset = Number(/^num_ctx +(\d+)/m.exec(parameters ?? '')?.[1] ?? readVariable('OLLAMA_CONTEXT_LENGTH'));
  return Math.min(trained, chosen ?? (preset || DEFAULT_WINDOW));
}

/** Many tokenizers give each digit a token of its own. */
function estimateTokens(text: string): number {
  const rest = text.replace(/\d/g, '');
  return text.length - rest.length + Math.ceil(Buffer.byteLength(rest) / BYTES_PER_TOKEN);
}

function toChat({ system, messages, tools }: ModelRequest, model: string): object {
  return {
    messages: [
      ...(system.trim() ? [{ role: 'system', content: system }] : []),
      ...portableHistory(messages, model).map(toChatMessage),
    ],
    tools: tools?.length ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
  };
}

function toChatMessage(message: Message): object {
  const { role, text: content } = message;
  if (message.role === 'user') return { role, content };
  if (message.role === 'tool') return { role, content, tool_name: message.name, tool_call_id: message.callId };
  const calls = message.calls.map(({ id, name, input }) => ({ id, function: { name, arguments: argumentsOf(input) } }));
  return { role, content, thinking: message.replay?.parts || undefined, tool_calls: calls.length ? calls : undefined };
}

async function readReply(lines: AsyncIterable<string>, model: string, { onProgress }: StreamControl): Promise<Reply> {
  const reply: Reply = { text: '', calls: [], cutOff: false };
  let thinking = '';
  let last: ChatEvent | undefined;
  for await (const line of lines) {
    if (!line.trim()) continue;
    last = parseEvent(line);
    const { content = '', thinking: thought = '', tool_calls: calls } = last.message ?? {};
    reply.text += content;
    thinking += thought;
    for (const { id = randomUUID(), function: { name = '', arguments: input = {} } = {} } of calls ?? []) {
      reply.calls.push({ id, name, input: typeof input === 'string' ? input : JSON.stringify(input) });
    }
    if (content || thought || calls?.length) onProgress(content.length + thought.length);
  }
  if (!last?.done) throw new EndedEarly();
  const usage = usageOf(last.prompt_eval_count, last.eval_count, last.prompt_eval_cached_count);
  return { ...reply, cutOff: last.done_reason === 'length', usage, replay: { model, parts: thinking } };
}

function parseEvent(line: string): ChatEvent {
  const event = jsonOf(line) as ChatEvent | null | undefined;
  if (event === undefined && line.startsWith('{')) throw new EndedEarly();
  if (event === undefined)
    throw new ProviderFault({ kind: 'transient' }, `This is no reply of Ollama's: ${line.slice(0, MAX_ERROR_CHARS)}`);
  if (event?.error) throw faultInReply(line);
  return event ?? {};
}
