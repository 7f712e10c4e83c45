import type {
  JSONObject,
  LanguageModelV3StreamPart as StreamPart,
  LanguageModelV3Usage,
  SharedV3ProviderMetadata as Metadata,
} from '@ai-sdk/provider';
import { ProviderFault, type Reply, type TokenUsage, type ToolCall } from '../provider';
import { endedEarly, faultInReply } from './http';
import type { ReplayParts, Slot } from './prompt';

/** Finish reasons of compatible servers and of Gemini that the SDK leaves as `other`. */
const BROKE_OFF = /error|abort|insufficient|^other$|unspecified/i;
const CUT_OFF = /length|max_tokens/i;
const FILTERED = /sensitive|filter|guardrail/i;
const BAD_CALL = /^(MALFORMED_FUNCTION_CALL|UNEXPECTED_TOOL_CALL)$/;

interface RawEvent {
  type?: string;
  object?: string;
  error?: unknown;
  response?: { error?: unknown };
  choices?: {
    error?: unknown;
    delta?: { reasoning?: unknown; reasoning_content?: unknown; reasoning_details?: unknown };
  }[];
}

/** Gathers an SDK stream into a reply. */
export class ReplyBuilder {
  private text = '';
  private readonly calls = new Map<string, ToolCall>();
  private readonly slots = new Map<string, Slot>();
  private readonly details: JSONObject[] = [];
  private refusesReasoning = false;
  private finish?: Extract<StreamPart, { type: 'finish' }>;

  /** Returns whether the part is progress. Throws the error that a part carries. */
  add(part: StreamPart): boolean {
    switch (part.type) {
      case 'raw':
        this.addRaw(part.rawValue ?? {});
        return false;
      case 'error':
        throw part.error;
      case 'finish':
        this.finish = part;
        return false;
      case 'text-start':
      case 'text-delta':
      case 'text-end':
        this.slot('text', { type: 'text' }, part.providerMetadata);
        if (part.type === 'text-delta') this.text += part.delta;
        break;
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const slot = this.slot(`reasoning ${part.id}`, { type: 'reasoning', text: '' }, part.providerMetadata);
        if (part.type === 'reasoning-delta') slot.text += part.delta;
        break;
      }
      // A call that is cut off may never get its `tool-call` part, so its pieces are kept too.
      case 'tool-input-start':
        this.addCall({ id: part.id, name: part.toolName, input: '' }, part.providerMetadata);
        break;
      case 'tool-input-delta': {
        const call = this.calls.get(part.id);
        if (call) call.input += part.delta;
        break;
      }
      case 'tool-call':
        this.addCall({ id: part.toolCallId, name: part.toolName, input: part.input }, part.providerMetadata);
        return true;
      default:
        return false;
    }
    return 'delta' in part && part.delta !== '';
  }

  /** `model` is `provider/model`. */
  build(model: string): Reply {
    if (!this.finish) throw endedEarly();
    const { unified, raw = '' } = this.finish.finishReason;
    const usage = toUsage(this.finish.usage);
    if (unified === 'content-filter' || FILTERED.test(raw)) {
      throw new ProviderFault({ kind: 'content-blocked' }, `The provider filtered the reply (${raw || 'refusal'}).`);
    }
    // The model's mistake rather than the provider's, so it counts as an empty answer.
    if (BAD_CALL.test(raw)) return { text: '', calls: [], cutOff: false, usage };
    if (unified === 'other' && !raw) throw endedEarly();
    if (unified === 'error' || BROKE_OFF.test(raw)) throw faultInReply(`The reply broke off (${raw || 'error'}).`);
    const reply = {
      text: this.text,
      calls: [...this.calls.values()],
      cutOff: unified === 'length' || CUT_OFF.test(raw),
    };
    return { ...reply, usage, replay: { model, parts: this.replayParts() } };
  }

  private replayParts(): ReplayParts {
    const slots = [...this.slots.values()].filter(({ type }) => type !== 'reasoning' || !this.refusesReasoning);
    if (this.details.length === 0) return { slots };
    return { slots, metadata: { openaiCompatible: { reasoning_details: this.details } } };
  }

  /** The SDK drops some vendors' error events, trims the others, and knows nothing of OpenRouter's signed reasoning. */
  private addRaw(event: RawEvent): void {
    const choice = event.choices?.[0];
    const error = event.error ?? event.response?.error ?? choice?.error;
    if (error) throw faultInReply(JSON.stringify({ error }));
    if (event.type === 'error' || event.object === 'error') throw faultInReply(JSON.stringify(event));
    // The SDK replays reasoning as `reasoning_content`, which servers that call it `reasoning` refuse.
    if (choice?.delta?.reasoning && !choice.delta.reasoning_content) this.refusesReasoning = true;
    const details = choice?.delta?.reasoning_details;
    if (Array.isArray(details)) for (const detail of details as JSONObject[]) this.addDetail(detail);
  }

  private addDetail(detail: JSONObject): void {
    const last = this.details.at(-1);
    if (detail.type !== 'reasoning.text' || last?.type !== detail.type || last.signature) this.details.push(detail);
    else Object.assign(last, detail, { text: [last.text as string, detail.text as string].join('') });
  }

  private addCall(call: ToolCall, metadata?: Metadata): void {
    this.calls.set(call.id, call);
    this.slot(`call ${call.id}`, { type: 'call' }, metadata);
  }

  private slot<T extends Slot>(key: string, fresh: T, metadata?: Metadata): T {
    const slot = (this.slots.get(key) as T | undefined) ?? fresh;
    if (metadata) slot.metadata = metadata;
    this.slots.set(key, slot);
    return slot;
  }
}

function toUsage({ inputTokens: input, outputTokens: output }: LanguageModelV3Usage): TokenUsage | undefined {
  if (!input.total && !output.total) return undefined;
  return {
    inputTokens: input.total ?? 0,
    outputTokens: output.total ?? 0,
    ...(input.cacheRead ? { cacheReadTokens: input.cacheRead } : {}),
    ...(input.cacheWrite ? { cacheWriteTokens: input.cacheWrite } : {}),
  };
}
