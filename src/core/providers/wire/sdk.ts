import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import type { IncomingMessage } from 'node:http';
import { messageOf } from '../../text';
import { type ModelRequest, type Provider, ProviderFault, type Reply, type StreamControl } from '../provider';
import type { Endpoint } from './endpoint';
import { endedEarly, faultInReply, headersOf, MAX_ERROR_CHARS, readBody, request } from './http';
import { markForCache, toPrompt } from './prompt';
import { ReplyBuilder } from './reply';

/** A provider whose wire format the AI SDK knows. */
export function sdkProvider(endpoint: Endpoint): Provider {
  let includeUsage = true;
  return {
    listModels: async (signal) => (await import('./models')).listModels(endpoint, signal),
    async send(model, modelRequest, stream) {
      const askedForUsage = includeUsage;
      try {
        return await send(endpoint, model, modelRequest, stream, includeUsage);
      } catch (error) {
        const refusesUsage = error instanceof ProviderFault && /stream_options|include_usage/.test(error.message);
        if (!askedForUsage || !refusesUsage || error.diagnosis.kind !== 'bad-request') throw error;
        includeUsage = false;
        throw new ProviderFault({ kind: 'transient', retryAfterMs: 0 }, error.message, error.status);
      }
    },
  };
}

async function send(
  endpoint: Endpoint,
  name: string,
  modelRequest: ModelRequest,
  { signal, onProgress }: StreamControl,
  includeUsage: boolean,
): Promise<Reply> {
  const exchange = new Exchange(signal);
  const model = await loadModel(endpoint, name, exchange.fetch, includeUsage);
  const id = `${endpoint.name}/${name}`;
  try {
    const { stream } = await model.doStream(callOptions(endpoint, id, modelRequest));
    const reply = new ReplyBuilder();
    for await (const part of stream) if (reply.add(part)) onProgress();
    return reply.build(id);
  } catch (error) {
    signal.throwIfAborted();
    throw exchange.explain(error);
  } finally {
    exchange.close();
  }
}

async function loadModel(
  { type, baseUrl: baseURL, key }: Endpoint,
  name: string,
  fetch: typeof globalThis.fetch,
  includeUsage: boolean,
): Promise<LanguageModelV3> {
  // Given no key at all, an SDK would take the vendor's from the environment and send it to this server.
  const options = { baseURL, apiKey: key ?? '', fetch };
  if (type === 'openai') return (await import('@ai-sdk/openai')).createOpenAI(options).responses(name);
  if (type === 'anthropic') return (await import('@ai-sdk/anthropic')).createAnthropic(options)(name);
  if (type === 'google') return (await import('@ai-sdk/google')).createGoogleGenerativeAI(options)(name);
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  const cache = type === 'openrouter' && name.startsWith('anthropic/') && { cache_control: { type: 'ephemeral' } };
  return createOpenAICompatible({
    ...options,
    // The SDK files Gemini's thought signatures under this name, and reads them back only from `google`.
    name: 'google',
    includeUsage,
    transformRequestBody: (body) => ({ ...body, ...cache }),
  }).chatModel(name);
}

function callOptions({ type }: Endpoint, model: string, modelRequest: ModelRequest): LanguageModelV3CallOptions {
  const prompt = toPrompt(modelRequest, model);
  const tools = modelRequest.tools?.map(({ name, description, parameters }) => ({
    type: 'function' as const,
    name,
    description,
    inputSchema: parameters,
    // Responses would otherwise make every optional argument a required one.
    strict: type === 'openai' ? false : undefined,
  }));
  return {
    prompt: type === 'anthropic' ? markForCache(prompt) : prompt,
    tools,
    temperature: modelRequest.temperature,
    maxOutputTokens: modelRequest.maxTokens,
    providerOptions: type === 'openai' ? { openai: { store: false } } : undefined,
    includeRawChunks: true,
  };
}

/** The one request of a send. It keeps what really happened, which the SDK's errors blur. */
class Exchange {
  private response?: IncomingMessage;
  private start = '';
  private fault?: ProviderFault;

  constructor(private readonly signal: AbortSignal) {}

  readonly fetch: typeof globalThis.fetch = async (url, init) => {
    const call = { headers: init?.headers as Record<string, string>, body: init?.body as string, signal: this.signal };
    const response = (this.response = await request(url as string, call));
    const chunks = readBody(response, this.signal);
    const body = new ReadableStream<Uint8Array>({
      pull: async (controller) => {
        // A break ends the stream quietly, so that an error event that came just before it is still read.
        const chunk = await chunks.next().then(
          ({ value }) => value,
          (error: ProviderFault) => void (this.fault = error),
        );
        if (!chunk) return controller.close();
        if (this.start.length < MAX_ERROR_CHARS) this.start += chunk.toString();
        controller.enqueue(chunk);
      },
    });
    const headers = Object.entries(headersOf(response));
    return { ok: true, status: response.statusCode, headers, body } as unknown as Response;
  };

  explain(error: unknown): ProviderFault {
    if (!this.response) {
      return error instanceof ProviderFault ? error : new ProviderFault({ kind: 'bad-request' }, messageOf(error));
    }
    if (/^\s*[<{[]/.test(this.start)) return notAStream(this.start.slice(0, MAX_ERROR_CHARS));
    const { responseBody } = (error ?? {}) as { responseBody?: string };
    if (responseBody) return faultInReply(responseBody);
    if (error instanceof ProviderFault && error.message !== endedEarly().message) return error;
    // What is left is the SDK's own complaint. It may quote the model's text, so it is never diagnosed.
    return this.fault ?? new ProviderFault({ kind: 'transient' }, messageOf(error));
  }

  close(): void {
    if (!this.response?.readableEnded) this.response?.destroy();
  }
}

function notAStream(body: string): ProviderFault {
  if (!/"(choices|candidates|content|output)"\s*:\s*\[\s*\{/.test(body)) return faultInReply(body);
  return new ProviderFault({ kind: 'unknown' }, 'The server sent a whole answer where a stream was asked for.');
}
