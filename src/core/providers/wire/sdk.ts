import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import type { ModelRequest, Provider } from '../provider';
import type { Endpoint } from './endpoint';
import { Exchange } from './exchange';
import { markForCache, toPrompt } from './prompt';
import { ReplyBuilder } from './reply';

/** OpenAI's Responses API, Anthropic or Google, through the AI SDK. */
export function sdkProvider(endpoint: Endpoint): Pick<Provider, 'send'> {
  // A model builds its schemas anew, which costs more than a call does.
  const models = new Map<string, LanguageModelV3>();
  return {
    async send(name, request, { signal, onProgress }) {
      const id = `${endpoint.name}/${name}`;
      const model = models.get(name) ?? (await loadModel(endpoint, name));
      models.set(name, model);
      const exchange = new Exchange(signal);
      try {
        const { stream } = await model.doStream({ ...callOptions(endpoint, id, request), abortSignal: exchange.tag });
        const reply = new ReplyBuilder();
        for await (const part of stream) if (reply.add(part)) onProgress();
        return reply.build(id);
      } catch (error) {
        signal.throwIfAborted();
        throw exchange.explain(error);
      } finally {
        exchange.close();
      }
    },
  };
}

async function loadModel({ type, baseUrl: baseURL, key }: Endpoint, name: string): Promise<LanguageModelV3> {
  // Given no key at all, an SDK would take the vendor's from the environment and send it to this server.
  const options = { baseURL, apiKey: key ?? '', fetch: Exchange.fetch };
  if (type === 'openai') return (await import('@ai-sdk/openai')).createOpenAI(options).responses(name);
  if (type === 'anthropic') return (await import('@ai-sdk/anthropic')).createAnthropic(options)(name);
  return (await import('@ai-sdk/google')).createGoogleGenerativeAI(options)(name);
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
