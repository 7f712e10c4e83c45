import type { Reply, TokenUsage, ToolCall } from '../provider';
import { EndedEarly, replyFor, usageOf } from './finish';
import { throwIfError } from './http';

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
  refusal?: string | null;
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
    total_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  } | null;
}

/** Gathers the events of a Chat Completions stream into a reply. */
export class ChatReply {
  private text = '';
  private finish?: string;
  private isRefused = false;
  private usage?: TokenUsage;
  private readonly calls: (ToolCall & { index?: number; extra?: unknown })[] = [];
  private readonly fields: ChatReplay['fields'] = {};

  /** Returns whether the event is progress. Throws the error that it carries. */
  add(data: string): boolean {
    const { choices, usage } = parse(data);
    this.usage = toUsage(usage) ?? this.usage;
    this.finish = choices?.[0]?.finish_reason || this.finish;
    const {
      content,
      refusal,
      reasoning,
      reasoning_content: thought,
      reasoning_details: details,
      tool_calls: calls,
    } = choices?.[0]?.delta ?? {};
    this.text += Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');
    if (refusal) this.isRefused = true;
    // Servers that call it `reasoning` refuse to be sent it again.
    if (thought) this.fields.reasoning_content = (this.fields.reasoning_content ?? '') + thought;
    for (const detail of details ?? []) this.addDetail(detail);
    for (const call of calls ?? []) this.addCall(call);
    return [content, reasoning, thought, calls].some((piece) => piece?.length);
  }

  /** `model` is `provider/model`. */
  build(model: string): Reply {
    if (!this.finish) throw new EndedEarly();
    const { text, usage, fields } = this;
    const calls = this.calls.map(({ id, name, input }) => ({ id, name, input }));
    const parts: ChatReplay = { fields, extras: this.calls.map(({ extra }) => extra) };
    return replyFor(this.isRefused ? 'refusal' : this.finish, { text, calls, usage, replay: { model, parts } });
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

function toUsage(usage: ChatEvent['usage']): TokenUsage | undefined {
  const {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: total,
    prompt_tokens_details: cache,
  } = usage ?? {};
  // xAI leaves reasoning, which it charges for, out of the completion's count. The total has it.
  const written = Math.max(output ?? 0, input && total ? total - input : 0);
  return usageOf(input, written, cache?.cached_tokens, cache?.cache_write_tokens);
}

function parse(data: string): ChatEvent {
  let event: object;
  try {
    event = (JSON.parse(data.trim() || '{}') as object | null) ?? {};
  } catch {
    throw new EndedEarly();
  }
  throwIfError(event);
  return event;
}
