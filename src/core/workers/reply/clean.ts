import { randomUUID } from 'node:crypto';
import { isRecord, jsonOf } from '../../base/json';
import { withoutThoughts } from '../../base/thoughts';
import type { ModelRequest, Reply, ToolCall } from '../../providers/provider';
import { asCall, callsInText } from './text-calls';

/**
 * A reply in the one form that agents handle, however its model and server spelt it: no thoughts in the text, each tool
 * call in `calls`, and its arguments as one plain JSON object. Arguments that are not JSON stay as they came.
 */
export function cleanReply(reply: Reply, { tools = [], messages }: ModelRequest): Reply {
  const names = tools.map(({ name }) => name);
  const shown = reply.text.includes('</think>') ? messages.map(({ text }) => text).join() : '';
  const text = withoutThoughts(reply.text, shown);
  const written = names.length > 0 && reply.calls.length === 0 && !reply.cutOff && callsInText(text, names);
  const calls = written ? written.calls.map((call) => ({ ...call, id: randomUUID() })) : reply.calls;
  return {
    ...reply,
    text: written ? written.prose : text,
    calls: calls.map((call) => cleanCall(call, names)),
    // A vendor's own record of the reply knows nothing of calls that were read from its text.
    replay: written ? undefined : reply.replay,
  };
}

function cleanCall(call: ToolCall, names: string[]): ToolCall {
  const bare = call.name.replace(/^\w+[.:]/, '').replace(/<\|.*/, '');
  const name = names.find((known) => known === bare.trim().toLowerCase()) ?? call.name;
  const given = jsonOf(call.input);
  const input = unwrapped(given);
  return { ...call, name, input: input === given || !isRecord(input) ? call.input : JSON.stringify(input) };
}

/** Arguments come encoded twice, as a list of one, or inside a second copy of the call. */
function unwrapped(value: unknown, depth = 0): unknown {
  if (depth > 4) return value;
  if (typeof value === 'string') return unwrapped(jsonOf(value), depth + 1);
  if (Array.isArray(value) && value.length === 1) return unwrapped(value[0], depth + 1);
  const inner = asCall(value)?.input;
  return inner === undefined ? value : unwrapped(inner, depth + 1);
}
