import { jsonOf } from '../../base/json';
import type { Reply, StreamControl, TokenUsage, ToolCall } from '../provider';
import { EndedEarly, isSlip, replyFor, usageOf } from './finish';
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
  /** Whose reasoning it is, such as `anthropic-claude-v1`. */
  format?: string;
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
  choices?: { delta?: Delta | null; finish_reason?: string | null; native_finish_reason?: string | null }[] | null;
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    total_tokens?: number;
    cost?: unknown;
    is_byok?: boolean;
    cost_details?: { upstream_inference_cost?: number | null } | null;
    prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  } | null;
}

type GatheredCall = ToolCall & { index?: number; extra?: unknown };

/** Gathers the events of a Chat Completions stream into a reply. */
export class ChatReply {
  private text = '';
  private finish?: string;
  private refusal = '';
  private hasEndMark = false;
  private usage?: TokenUsage;
  private readonly calls: GatheredCall[] = [];
  private readonly fields: ChatReplay['fields'] = {};

  constructor(private readonly stream: StreamControl) {}

  /** Throws the error that an event carries. */
  add(data: string): void {
    if (data.trim() === '[DONE]') return void (this.hasEndMark = true);
    const parsed = jsonOf(data.trim() || '{}');
    if (parsed === undefined) throw new EndedEarly();
    const event: ChatEvent = parsed ?? {};
    this.usage = toUsage(event.usage) ?? this.usage;
    if (this.usage) this.stream.onUsage?.(this.usage);
    throwIfError(event as object);
    const choice = event.choices?.[0];
    // OpenRouter has only a few reasons of its own, and passes the vendor's on beside them.
    const native = choice?.native_finish_reason ?? '';
    this.finish = (isSlip(native) ? native : choice?.finish_reason) || this.finish;
    const {
      content,
      refusal,
      reasoning,
      reasoning_content: thought,
      reasoning_details: details,
      tool_calls: calls,
    } = choice?.delta ?? {};
    const said = Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');
    this.text += said;
    this.refusal += refusal ?? '';
    // Servers that call it `reasoning` refuse to be sent it again.
    if (thought) this.fields.reasoning_content = (this.fields.reasoning_content ?? '') + thought;
    for (const detail of details ?? []) this.addDetail(detail);
    const written = (calls ?? []).reduce((sum, call) => sum + this.addCall(call), said.length);
    const pieces = [content, refusal, reasoning, thought, calls];
    if (pieces.some((piece) => piece?.length)) this.stream.onProgress(written + (thought ?? reasoning ?? '').length);
  }

  /** `model` is `provider/model`. */
  build(model: string): Reply {
    const { usage, fields, refusal } = this;
    const gathered = this.calls.filter((call, at, all) => !isEcho(call, all[at - 1]));
    // Some gateways give no reason, but mark the end. So do some whose source broke off, which half a call shows.
    const isWhole = gathered.length > 0 ? gathered.every(({ input }) => !input || isJson(input)) : this.text !== '';
    const reason = refusal ? 'refusal' : (this.finish ?? (this.hasEndMark && isWhole && 'stop'));
    if (!reason) throw new EndedEarly();
    const calls = gathered.map(({ id, name, input }) => ({ id, name, input }));
    const parts: ChatReplay = { fields, extras: gathered.map(({ extra }) => extra) };
    return replyFor(reason, { text: this.text + refusal, calls, usage, replay: { model, parts } });
  }

  /** Gives the length of the arguments that it added. */
  private addCall({ index, id, function: piece, extra_content: extra }: CallDelta): number {
    const given = piece?.arguments ?? '';
    const next = {
      id: id ?? '',
      name: piece?.name ?? '',
      input: typeof given === 'string' ? given : JSON.stringify(given),
    };
    const last = this.calls.findLast((known) => known.index === index);
    if (!last || beginsAnother(last, next)) this.calls.push({ ...next, index, extra });
    else
      Object.assign(last, { name: last.name || next.name, input: last.input + next.input, extra: last.extra ?? extra });
    return next.input.length;
  }

  private addDetail(detail: Detail): void {
    const details = (this.fields.reasoning_details ??= []);
    const last = details.at(-1);
    if (detail.type !== 'reasoning.text' || last?.type !== detail.type || last.signature) details.push(detail);
    else Object.assign(last, detail, { text: (last.text ?? '') + (detail.text ?? '') });
  }
}

/** Servers give all calls one number or none, one id or none, and some repeat the name with every piece. */
function beginsAnother(last: ToolCall, next: ToolCall): boolean {
  if (!next.name || !last.name) return false;
  if (next.name !== last.name || (next.id && next.id !== last.id)) return true;
  return /^\s*(\{|$)/.test(next.input) && isJson(last.input);
}

/** A piece that only repeated the name after a call's last argument. */
function isEcho({ id, name, input, index }: GatheredCall, before: GatheredCall | undefined): boolean {
  return !input.trim() && name === before?.name && index === before.index && (!id || id === before.id);
}

const isJson = (input: string): boolean => input.trimEnd().endsWith('}') && jsonOf(input) !== undefined;

function toUsage(usage: ChatEvent['usage']): TokenUsage | undefined {
  const {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: total,
    prompt_tokens_details: cache,
  } = usage ?? {};
  // xAI leaves reasoning, which it charges for, out of the completion's count. The total has it.
  const written = Math.max(output ?? 0, input && total ? total - input : 0);
  const tokens = usageOf(input, written, cache?.cached_tokens, cache?.cache_write_tokens);
  if (!tokens || typeof usage?.cost !== 'number' || usage.cost < 0) return tokens;
  // With the user's own key behind OpenRouter, `cost` is only its fee, and the vendor charges the rest.
  const upstream = (usage.is_byok && usage.cost_details?.upstream_inference_cost) || 0;
  return { ...tokens, chargedUsd: usage.cost + upstream };
}
