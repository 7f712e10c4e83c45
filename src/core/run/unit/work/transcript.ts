import { isRecord, jsonOf } from '../../../base/json';
import type { Message, ToolCall } from '../../../providers/provider';

/** A conversation as plain text. `systems` has the system prompt of each message that began one. */
export function transcribe(messages: Message[], systems?: ReadonlyMap<Message, string>): string {
  const entries = messages.flatMap((message) => {
    const system = systems?.get(message);
    const calls = message.role === 'assistant' ? message.calls.map(describeCall) : [];
    const speaker = message.role === 'tool' ? message.name : message.role;
    const entry = [`── ${speaker} ──`, message.text.trimEnd(), ...calls].filter(Boolean).join('\n');
    return system ? [`── system ──\n${system}`, entry] : [entry];
  });
  return `${entries.join('\n\n')}\n`;
}

/** Text of several lines is shown as the file will hold it, which is also the form in which secrets are recognised. */
function describeCall({ name, input }: ToolCall): string {
  const value = jsonOf(input);
  const entries = Object.entries(isRecord(value) ? value : {});
  if (!entries.some(([, item]) => typeof item === 'string' && /["\n]/.test(item))) return `→ ${name} ${input}`;
  const lines = entries.map(([key, item]) => {
    const text = typeof item === 'string' ? item.replace(/\n$/, '') : JSON.stringify(item);
    return text.includes('\n') ? `  ${key}:\n${text.replace(/^/gm, '    ')}` : `  ${key}: ${text}`;
  });
  return [`→ ${name}`, ...lines].join('\n');
}
