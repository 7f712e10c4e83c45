import type { LanguageModelV3StreamPart as StreamPart, SharedV3ProviderMetadata as Metadata } from '@ai-sdk/provider';
import type { Reply, ToolCall } from '../provider';
import { EndedEarly, replyFor, usageOf } from './finish';
import { throwIfError } from './http';
import type { Slot } from './prompt';

/** Gathers an SDK stream into a reply. */
export class ReplyBuilder {
  private text = '';
  private readonly calls = new Map<string, ToolCall>();
  private readonly slots = new Map<string, Slot>();
  private finish?: Extract<StreamPart, { type: 'finish' }>;

  /** Returns whether the part is progress. Throws the error that a part carries. */
  add(part: StreamPart): boolean {
    switch (part.type) {
      case 'raw':
        // The SDK drops some vendors' error events and trims the others.
        throwIfError(part.rawValue ?? {});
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
    if (!this.finish) throw new EndedEarly();
    const { unified, raw = '' } = this.finish.finishReason;
    // The SDK's word for a reason that it does not know, and for none at all.
    if (unified === 'other' && !raw) throw new EndedEarly();
    const { inputTokens: input, outputTokens: output } = this.finish.usage;
    return replyFor(unified === 'other' ? raw : `${unified} ${raw}`.trim(), {
      text: this.text,
      calls: [...this.calls.values()],
      usage: usageOf(input.total, output.total, input.cacheRead, input.cacheWrite),
      replay: { model, parts: [...this.slots.values()] },
    });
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
