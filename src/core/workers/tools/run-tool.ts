import { isRecord, jsonOf } from '../../base/json';
import { didYouMean, oneLine } from '../../base/text';
import type { ToolCall } from '../../providers/provider';
import { Refusal } from '../../workspace/files/refusal';
import type { Assignment } from '../assignment';
import type { Tool } from './define';

export interface ToolResult {
  text: string;
  /** The file or folder that the call was about, if it was carried out. */
  path?: string;
  /** The call was the model's own mistake, and no rule stood in its way. */
  isMistake?: boolean;
}

/** A bad or refused call is only a tool result: the model reads it and tries something else. */
export async function runTool(call: ToolCall, tools: Tool[], assignment: Assignment): Promise<ToolResult> {
  const { checkout } = assignment;
  try {
    const prepared = toolFor(call, tools).prepare(argumentsOf(call));
    const { command, pattern, to, path = to } = prepared.input as Record<string, string | undefined>;
    checkout.report(oneLine(`${call.name} ${command ?? pattern ?? path ?? ''}`));
    return { text: await prepared.run(assignment), path };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    checkout.refused(error);
    return { text: `Error: ${error.message}`, isMistake: error.kind === 'invalid' };
  }
}

function toolFor({ name }: ToolCall, tools: Tool[]): Tool {
  const names = tools.map(({ spec }) => spec.name);
  const chosen = tools[names.indexOf(name)];
  if (chosen) return chosen;
  throw new Refusal('invalid', `There is no such tool.${didYouMean(name, names)} The tools: ${names.join(', ')}.`);
}

/** Broken arguments are never repaired: completing them would write half a file. */
function argumentsOf({ input }: ToolCall): Record<string, unknown> {
  const value = jsonOf(input.trim() || '{}');
  if (value !== undefined) return isRecord(value) ? value : {};
  throw new Refusal('invalid', 'The arguments are not valid JSON, so nothing was done. Send the whole call again.');
}
