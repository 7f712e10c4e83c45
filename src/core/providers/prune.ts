import { clipMiddle } from '../base/text';
import type { Message, ModelRequest } from './provider';

export const CHARS_PER_TOKEN = 4;

/** What a wire format adds around each message and tool call. */
const FRAMING_CHARS = 80;
const SHORTEST_TEXT_CHARS = 600;
const REMOVED = '[Removed to fit the context window. Call the tool again if you need this.]';

/** A request's size in characters. */
export function sizeOf({ system, messages, tools = [] }: ModelRequest): number {
  return messages.reduce((sum, message) => sum + weigh(message), system.length + JSON.stringify(tools).length);
}

/**
 * Shrinks a request towards `maxChars`, giving up the least useful first: old tool results, old tool arguments, the
 * middle of long text, and at last whole turns. The task and the end of each text stay.
 */
export function prune(request: ModelRequest, maxChars: number): ModelRequest {
  let excess = sizeOf(request) - maxChars;
  if (excess <= 0) return request;
  const lastTurn = request.messages.findLastIndex(({ role }) => role === 'assistant');
  const lighten = (messages: Message[], change: (message: Message) => Message): Message[] =>
    messages.map((message, index) => {
      if (excess <= 0 || index >= lastTurn) return message;
      const changed = change(message);
      const saved = weigh(message) - weigh(changed);
      excess -= Math.max(0, saved);
      return saved > 0 ? changed : message;
    });

  let messages = lighten(request.messages, (old) => (old.role === 'tool' ? { ...old, text: REMOVED } : old));
  messages = lighten(messages, withoutLongArguments);
  if (excess > 0) messages = clipLongest(messages, excess);
  messages = dropOldTurns(messages, sizeOf({ ...request, messages }) - maxChars);
  const firstChange = messages.findIndex((message, index) => message !== request.messages[index]);
  return firstChange < 0 ? request : { ...request, messages: staleFrom(firstChange, messages) };
}

/** Claude signs its thinking together with all that came before, so a change spoils every later signature. */
export function staleFrom(first: number, messages: Message[]): Message[] {
  return messages.map((message, index) =>
    index >= first && message.role === 'assistant' && message.replay
      ? { ...message, replay: { ...message.replay, isStale: true } }
      : message,
  );
}

/** The size to aim for after a request of `size` characters overflowed, given what the provider said of it. */
export function sizeToFit(size: number, { limit, used }: { limit?: number; used?: number }): number {
  if (limit && used && used > limit) return Math.floor(size * (limit / used) * 0.85);
  return Math.floor(limit ? Math.min(size * 0.7, limit * 3) : size / 2);
}

function weigh(message: Message): number {
  const calls = message.role === 'assistant' ? message.calls : [];
  return calls.reduce((sum, call) => sum + call.input.length + FRAMING_CHARS, message.text.length + FRAMING_CHARS);
}

function withoutLongArguments(message: Message): Message {
  if (message.role !== 'assistant') return message;
  const calls = message.calls.map((call) =>
    call.input.length > SHORTEST_TEXT_CHARS ? { ...call, input: '{}' } : call,
  );
  return { ...message, calls };
}

/** Cuts every text down to one length, the longest that saves `excess`. */
function clipLongest(messages: Message[], excess: number): Message[] {
  const lengths = messages.map(({ text }) => text.length).sort((a, b) => b - a);
  let sum = 0;
  let level = 0;
  for (const [index, length] of lengths.entries()) {
    sum += length;
    level = Math.floor((sum - excess) / (index + 1));
    if (level >= (lengths[index + 1] ?? 0)) break;
  }
  const most = Math.max(level, SHORTEST_TEXT_CHARS);
  return messages.map((message) =>
    message.text.length > most ? { ...message, text: clipMiddle(message.text, most) } : message,
  );
}

/** A turn goes with its tool results, since providers refuse one without the other. */
function dropOldTurns(messages: Message[], excess: number): Message[] {
  const lastTurn = messages.findLastIndex(({ role }) => role === 'assistant');
  let isDropping = false;
  return messages.filter((message, index) => {
    if (message.role !== 'tool') isDropping = excess > 0 && index > 0 && index < lastTurn;
    if (isDropping) excess -= weigh(message);
    return !isDropping;
  });
}
