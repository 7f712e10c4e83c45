import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import type { ModelRequest, Provider } from '../provider';
import { type Endpoint, isCloud } from './endpoint';
import { Exchange } from './exchange';
import { markForCache, toPrompt } from './prompt';
import { ReplyBuilder } from './reply';
import { dialectOf, vendorOptions } from './vendor-options';

/** OpenAI's Responses API, Anthropic, Google and the three clouds, through the AI SDK. */
export function sdkProvider(endpoint: Endpoint): Omit<Provider, 'listModels'> {
  // A model builds its schemas anew, which costs more than a call does.
  const models = new Map<string, { key?: string; model: Promise<LanguageModelV3> }>();

  function modelNamed(name: string): Promise<LanguageModelV3> {
    const known = models.get(name);
    const { key } = endpoint;
    const model = known && known.key === key ? known.model : loadModel(endpoint, name);
    models.set(name, { key, model });
    return model;
  }

  return {
    // Gemini sends a call whole, and Claude each of its arguments.
    buffersToolCalls: endpoint.type !== 'openai' && endpoint.type !== 'azure',
    async send(name, request, stream) {
      const model = await modelNamed(name);
      const exchange = new Exchange(stream.signal, endpoint.type);
      try {
        const answer = await model.doStream({ ...callOptions(endpoint, name, request), abortSignal: exchange.tag });
        const reply = new ReplyBuilder(stream);
        for await (const part of answer.stream) reply.add(part);
        return reply.build(`${endpoint.name}/${name}`);
      } catch (error) {
        stream.signal.throwIfAborted();
        throw exchange.explain(error);
      } finally {
        exchange.close();
      }
    },
  };
}

async function loadModel(endpoint: Endpoint, name: string): Promise<LanguageModelV3> {
  const { type, baseUrl: baseURL, key } = endpoint;
  if (isCloud(type)) return (await import('./clouds')).loadCloudModel(endpoint, name);
  // Given no key at all, an SDK would take the vendor's from the environment and send it to this server.
  const options = { baseURL, apiKey: key ?? '', fetch: Exchange.fetch };
  if (type === 'openai') return (await import('@ai-sdk/openai')).createOpenAI(options).responses(name);
  if (type === 'anthropic') return (await import('@ai-sdk/anthropic')).createAnthropic(options)(name);
  return (await import('@ai-sdk/google')).createGoogleGenerativeAI(options)(name);
}

function callOptions(endpoint: Endpoint, model: string, modelRequest: ModelRequest): LanguageModelV3CallOptions {
  const dialect = dialectOf(endpoint.type, model);
  const prompt = toPrompt(modelRequest, `${endpoint.name}/${model}`);
  const tools = modelRequest.tools?.map(({ name, description, parameters }) => ({
    type: 'function' as const,
    name,
    description,
    inputSchema: parameters,
    // Responses would otherwise make every optional argument a required one.
    strict: dialect === 'openai' ? false : undefined,
  }));
  // On Bedrock, a model that cannot cache refuses the mark.
  const caches = dialect === 'anthropic' || (dialect === 'bedrock' && /claude-(?!3|v2|instant)/.test(model));
  return {
    prompt: caches ? markForCache(prompt) : prompt,
    tools,
    temperature: modelRequest.temperature,
    maxOutputTokens: modelRequest.maxTokens,
    providerOptions: vendorOptions(dialect, model, modelRequest.reasoningEffort),
    headers: endpoint.headers,
    includeRawChunks: true,
  };
}
