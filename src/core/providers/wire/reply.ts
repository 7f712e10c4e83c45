import type { LanguageModelV3StreamPart as StreamPart, SharedV3ProviderMetadata as Metadata } from '@ai-sdk/provider';
import { remembered } from '../../base/maps';
import type { Reply, StreamControl, ToolCall } from '../provider';
import { EndedEarly, replyFor, usageOf } from './finish';
import { throwIfError } from './http';
import type { Slot } from './prompt';

/** Gathers an SDK stream into a reply. */
export class ReplyBuilder {
  /** By the id of their slots. OpenAI's models may comment on their work in one text, and answer in another. */
  private readonly texts = new Map<string, string>();
  private isRefused = false;
  private readonly calls = new Map<string, ToolCall>();
  private readonly slots = new Map<string, Slot>();
  private finish?: Extract<StreamPart, { type: 'finish' }>;

  constructor(private readonly stream: StreamControl) {}

  /** Throws the error that a part carries. */
  add(part: StreamPart): void {
    switch (part.type) {
      case 'raw':
        // The SDK drops some vendors' error events and trims the others.
        throwIfError(part.rawValue ?? {});
        // It also gives a model's refusal the finish reason of a content filter.
        if ((part.rawValue as { type?: string } | null)?.type?.startsWith('response.refusal.')) this.isRefused = true;
        return;
      case 'error':
        throw part.error;
      case 'finish':
        this.finish = part;
        return;
      case 'text-start':
      case 'text-delta':
      case 'text-end': {
        const key = `text ${part.id}`;
        this.slot(key, { type: 'text' }, part.providerMetadata);
        if (part.type === 'text-delta') this.texts.set(key, (this.texts.get(key) ?? '') + part.delta);
        break;
      }
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const slot = this.slot(`reasoning ${part.id}`, { type: 'reasoning', text: '' }, part.providerMetadata);
        if (part.type === 'reasoning-delta') slot.text += part.delta;
        if (part.type === 'reasoning-start') this.stream.onThinking?.();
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
        return this.stream.onProgress();
      default:
        return;
    }
    if (!('delta' in part) || part.delta === '') return;
    this.stream.onProgress(part.delta.length);
    // What is streamed of a thought may be only a summary, with silence between its parts.
    if (part.type === 'reasoning-delta') this.stream.onThinking?.();
  }

  /** `model` is `provider/model`. */
  build(model: string): Reply {
    if (!this.finish) throw new EndedEarly();
    const { unified, raw = '' } = this.finish.finishReason;
    // The SDK's word for a reason that it does not know, and for none at all.
    if (unified === 'other' && !raw) throw new EndedEarly();
    const { inputTokens: input, outputTokens: output } = this.finish.usage;
    const usage = usageOf(input.total, output.total, input.cacheRead, input.cacheWrite);
    if (usage) this.stream.onUsage?.(usage);
    const isRefusal = this.isRefused && unified === 'content-filter';
    const reason = unified === 'other' ? raw : `${unified} ${raw}`.trim();
    const answer = this.answerKeys();
    // The message has one text, which goes back in one slot: the last that has a signature or a phase.
    const kept = answer.findLast((key) => this.slots.get(key)?.metadata) ?? answer[0];
    const parts = [...this.slots].flatMap(([key, slot]) => (slot.type !== 'text' || key === kept ? [slot] : []));
    const text = answer.map((key) => this.texts.get(key) ?? '').join('');
    return replyFor(isRefusal ? 'refusal' : reason, {
      text,
      calls: [...this.calls.values()],
      usage,
      replay: { model, parts },
    });
  }

  /** The text slots that make up the reply: commentary counts only where nothing else was said. */
  private answerKeys(): string[] {
    const all = [...this.slots].filter(([, { type }]) => type === 'text');
    const final = all.filter(([, { metadata = {} }]) =>
      Object.values(metadata).every(({ phase }) => phase !== 'commentary'),
    );
    return (final.length > 0 ? final : all).map(([key]) => key);
  }

  private addCall(call: ToolCall, metadata?: Metadata): void {
    this.calls.set(call.id, call);
    this.slot(`call ${call.id}`, { type: 'call' }, metadata);
  }

  private slot<T extends Slot>(key: string, fresh: T, metadata?: Metadata): T {
    const slot = remembered(this.slots, key, () => fresh) as T;
    if (metadata) slot.metadata = metadata;
    return slot;
  }
}
