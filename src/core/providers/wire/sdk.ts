import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import { type ModelRequest, type Provider, ProviderFault } from '../provider';
import type { Endpoint } from './endpoint';
import { Exchange } from './exchange';
import { markForCache, toPrompt } from './prompt';
import { ReplyBuilder } from './reply';

/** A provider whose wire format the AI SDK knows. */
export function sdkProvider(endpoint: Endpoint): Provider {
  // A model builds its schemas anew, which costs more than a call does.
  const models = new Map<string, LanguageModelV3>();
  let includeUsage = true;
  return {
    listModels: async (signal) => (await import('./models')).listModels(endpoint, signal),
    async send(name, request, { signal, onProgress }) {
      const [id, askedForUsage] = [`${endpoint.name}/${name}`, includeUsage];
      const key = `${askedForUsage} ${name}`;
      const model = models.get(key) ?? (await loadModel(endpoint, name, askedForUsage));
      models.set(key, model);
      const exchange = new Exchange(signal);
      try {
        const { stream } = await model.doStream({ ...callOptions(endpoint, id, request), abortSignal: exchange.tag });
        const reply = new ReplyBuilder();
        for await (const part of stream) if (reply.add(part)) onProgress();
        return reply.build(id);
      } catch (error) {
        signal.throwIfAborted();
        const fault = exchange.explain(error);
        if (!askedForUsage || !refusesUsage(fault)) throw fault;
        includeUsage = false;
        throw new ProviderFault({ kind: 'transient' }, fault.message, fault.status);
      } finally {
        exchange.close();
      }
    },
  };
}

const refusesUsage = ({ diagnosis, message }: ProviderFault): boolean =>
  diagnosis.kind === 'bad-request' && /stream_options|include_usage/.test(message);

async function loadModel(
  { type, baseUrl: baseURL, key }: Endpoint,
  name: string,
  includeUsage: boolean,
): Promise<LanguageModelV3> {
  // Given no key at all, an SDK would take the vendor's from the environment and send it to this server.
  const options = { baseURL, apiKey: key ?? '', fetch: Exchange.fetch };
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
