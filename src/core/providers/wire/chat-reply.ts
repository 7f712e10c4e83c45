import type { Reply, TokenUsage, ToolCall } from '../provider';
import { replyFor } from './finish';
import { endedEarly, throwIfError } from './http';

/** What some servers want back on the next turn: fields of the message, and each call's `extra_content`. */
export interface ChatReplay {
  fields: { reasoning_content?: string; reasoning_details?: Detail[] };
  extras: unknown[];
}

/** A piece of OpenRouter's signed reasoning. */
interface Detail {
  type?: string;
  text?: string;
  signature?: string;
}

interface Delta {
  /** Mistral's reasoning models send a list of parts. */
  content?: string | { text?: string }[] | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  reasoning_details?: Detail[] | null;
  tool_calls?: CallDelta[] | null;
}

interface CallDelta {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: string | object | null };
  extra_content?: unknown;
}

interface ChatEvent {
  choices?: { delta?: Delta | null; finish_reason?: string | null }[] | null;
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  } | null;
}

/** Gathers the events of a Chat Completions stream into a reply. */
export class ChatReply {
  private text = '';
  private finish?: string;
  private usage?: TokenUsage;
  private readonly calls: (ToolCall & { index?: number; extra?: unknown })[] = [];
  private readonly fields: ChatReplay['fields'] = {};

  /** Returns whether the event is progress. Throws the error that it carries. */
  add(data: string): boolean {
    const { choices, usage } = parse(data);
    const { prompt_tokens: input, completion_tokens: output, prompt_tokens_details: cache } = usage ?? {};
    if (input || output) {
      this.usage = { inputTokens: input ?? 0, outputTokens: output ?? 0 };
      if (cache?.cached_tokens) this.usage.cacheReadTokens = cache.cached_tokens;
      if (cache?.cache_write_tokens) this.usage.cacheWriteTokens = cache.cache_write_tokens;
    }
    this.finish = choices?.[0]?.finish_reason || this.finish;
    const {
      content,
      reasoning,
      reasoning_content: thought,
      reasoning_details: details,
      tool_calls: calls,
    } = choices?.[0]?.delta ?? {};
    this.text += Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');
    // Servers that call it `reasoning` refuse to be sent it again.
    if (thought) this.fields.reasoning_content = (this.fields.reasoning_content ?? '') + thought;
    for (const detail of details ?? []) this.addDetail(detail);
    for (const call of calls ?? []) this.addCall(call);
    return [content, reasoning, thought, calls].some((piece) => piece?.length);
  }

  /** `model` is `provider/model`. */
  build(model: string): Reply {
    if (!this.finish) throw endedEarly();
    const { text, usage, fields } = this;
    const calls = this.calls.map(({ id, name, input }) => ({ id, name, input }));
    const parts: ChatReplay = { fields, extras: this.calls.map(({ extra }) => extra) };
    return replyFor(this.finish, { text, calls, usage, replay: { model, parts } });
  }

  /** Some servers number no call, and some give every call the same number: there, a new id starts a new call. */
  private addCall({ index, id, function: piece, extra_content: extra }: CallDelta): void {
    let call = this.calls.findLast((known) => known.index === index);
    if (!call || (id && piece?.name && id !== call.id))
      this.calls.push((call = { index, id: id ?? '', name: '', input: '' }));
    const input = piece?.arguments ?? '';
    call.input += typeof input === 'string' ? input : JSON.stringify(input);
    call.name ||= piece?.name ?? '';
    call.extra ??= extra;
  }

  private addDetail(detail: Detail): void {
    const details = (this.fields.reasoning_details ??= []);
    const last = details.at(-1);
    if (detail.type !== 'reasoning.text' || last?.type !== detail.type || last.signature) details.push(detail);
    else Object.assign(last, detail, { text: (last.text ?? '') + (detail.text ?? '') });
  }
}

function parse(data: string): ChatEvent {
  let event: object;
  try {
    event = (JSON.parse(data.trim() || '{}') as object | null) ?? {};
  } catch {
    throw endedEarly();
  }
  throwIfError(event);
  return event;
}
