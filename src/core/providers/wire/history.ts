import { objectIn } from '../../base/json';
import type { Message } from '../provider';

/** Vendors refuse a message with no text. */
export const NOTHING = '(empty)';

/**
 * A history that any vendor accepts, whoever wrote it. Only `model` keeps its replay and its own call ids. Other calls
 * are numbered with nine letters and digits, the one form of id that no vendor refuses.
 */
export function portableHistory(messages: Message[], model: string): Message[] {
  const used = new Set<string>();
  let renamed = new Map<string, string[]>();
  return messages.map((message): Message => {
    if (message.role === 'user') return { ...message, text: filled(message.text) };
    if (message.role === 'tool') {
      const callId = renamed.get(message.callId)?.shift() ?? message.callId;
      return { ...message, callId, name: toolName(message.name), text: filled(message.text) };
    }
    const isBlank = !message.text.trim();
    const isEmpty = isBlank && message.calls.length === 0;
    const replay = message.replay?.model === model && !isEmpty ? message.replay : undefined;
    renamed = new Map();
    const calls = message.calls.map((call) => {
      const id = replay && call.id && !used.has(call.id) ? call.id : `call${String(used.size).padStart(5, '0')}`;
      used.add(id);
      renamed.set(call.id, [...(renamed.get(call.id) ?? []), id]);
      return { ...call, id, name: toolName(call.name) };
    });
    const said = isBlank ? '' : message.text;
    return { role: 'assistant', text: isEmpty ? NOTHING : said, calls, replay };
  });
}

/** Vendors take only an object as a past call's arguments. A broken call never ran, so it is replayed with none. */
export function argumentsOf(input: string): object {
  return objectIn(input) ?? {};
}

const filled = (text: string): string => (text.trim() ? text : NOTHING);

const toolName = (name: string): string => name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
