import type { Message, ModelRequest, Reply, ToolCall } from '../providers/provider';
import { hasHiddenInstructions } from '../workspace/files/hidden-text';
import { type Assignment, badAnswer, blocked, NoTools } from './assignment';
import { instructionsAbout } from './instructions';
import { LoopWatch } from './loops';
import { cleanReply } from './reply/clean';
import { withStartingFiles } from './starting-files';
import type { Tool } from './tools/define';
import { runTool, type ToolResult } from './tools/run-tool';

const MAX_TURNS = 200;
const MADE_ALREADY = 'You made this change already, and it is in place. If nothing else is needed, give your answer.';

export interface Role {
  system: string;
  tools: Tool[];
  /** Ends each prompt. A small model does what it was told last. */
  closing?: string;
  /** Sees each result, and may throw to end the conversation. */
  onResult?: (call: ToolCall, result: ToolResult) => void;
}

/** The turn loop: calls the model and runs the tools that it asks for, until it answers in words. */
export async function converse({ system, tools, closing, onResult }: Role, assignment: Assignment): Promise<string> {
  const { checkout, signal } = assignment;
  const request = {
    system,
    messages:
      resumed(assignment, closing) ?? kept(system, ended(await withStartingFiles(assignment), closing), assignment),
    tools: tools.map(({ spec }) => spec),
  };
  const loops = new LoopWatch();
  for (let turn = 0; turn < MAX_TURNS; turn++) {
    const { text, calls } = await hear(request, assignment).catch((error: unknown) => {
      // The transcript holds only what was sent.
      if (turn === 0 && error instanceof NoTools && !error.wasSent) assignment.messages.pop();
      throw error;
    });
    if (calls.length === 0) return text;
    for (const call of calls) {
      signal.throwIfAborted();
      const changesBefore = checkout.changes.length;
      const tried = await runTool(call, tools, assignment);
      // "Copy it exactly" would send the model round again.
      const result = tried.isMistake && loops.wasLastChange(call) ? { text: MADE_ALREADY } : tried;
      const text = screened(withFolderInstructions(result, request, assignment));
      say({ role: 'tool', text, callId: call.id, name: call.name }, request.messages, assignment);
      onResult?.(call, result);
      if (loops.isLoop(call, result.text, checkout.changes.length > changesBefore)) {
        const detail = `${call.name} ${call.input}\ngave: ${result.text}\nDo not make that call again. Go on with what you know.`;
        throw badAnswer('The model made the same tool call three times, with the same result.', detail);
      }
    }
  }
  throw badAnswer(`The model had not finished after ${MAX_TURNS} turns.`);
}

/** An answer with no tools, which a repair follows up in the same conversation. */
export async function discuss(system: string, assignment: Assignment): Promise<string> {
  const messages =
    resumed(assignment, 'Give the whole answer again, and nothing else.') ??
    kept(system, assignment.prompt, assignment);
  return nonEmpty((await hear({ system, messages }, assignment)).text);
}

/** One question and one answer, with no tools and no memory. */
export async function answer(system: string, prompt: string, assignment: Assignment, mayPrune = true): Promise<string> {
  return nonEmpty((await hear({ system, messages: begin(system, prompt, assignment) }, assignment, mayPrune)).text);
}

export function nonEmpty(text: string): string {
  if (!text.trim()) throw badAnswer('The answer was empty.');
  return text;
}

/** The unit's conversation so far with the news added. Nothing if it must start afresh, or nothing worth keeping was said. */
function resumed(assignment: Assignment, closing?: string): Message[] | undefined {
  const { followUp, memory } = assignment;
  const isWorthKeeping = memory.thread.some(
    (said) => said.role === 'assistant' && (said.text.trim() || said.calls.length > 0),
  );
  if (!followUp || !isWorthKeeping) return undefined;
  memory.thread = closed(memory.thread);
  say({ role: 'user', text: screened(ended(followUp, closing)) }, memory.thread, assignment);
  return memory.thread;
}

function ended(prompt: string, closing: string | undefined): string {
  return closing ? `${prompt}\n\n${closing}` : prompt;
}

function kept(system: string, prompt: string, assignment: Assignment): Message[] {
  assignment.memory.thread = begin(system, prompt, assignment);
  return assignment.memory.thread;
}

function begin(system: string, prompt: string, assignment: Assignment): Message[] {
  const first: Message = { role: 'user', text: screened(prompt) };
  assignment.memory.systems.set(first, screened(system));
  assignment.messages.push(first);
  return [first];
}

/** Providers refuse a call that has no result, and some refuse a user's turn after anything but an answer. */
function closed(thread: Message[]): Message[] {
  const lastTurn = thread.findLastIndex(({ role }) => role === 'assistant');
  const turn = thread[lastTurn];
  const results = thread.slice(lastTurn).filter(({ role }) => role === 'tool').length;
  const open = turn?.role === 'assistant' ? turn.calls.slice(results) : [];
  const all = [
    ...thread,
    ...open.map(({ id, name }): Message => ({ role: 'tool', text: 'Not run.', callId: id, name })),
  ];
  return all.at(-1)?.role === 'assistant' ? all : [...all, { role: 'assistant', text: 'I stopped here.', calls: [] }];
}

async function hear(request: ModelRequest, assignment: Assignment, mayPrune = true): Promise<Reply> {
  const reply = cleanReply(await assignment.call(request, { mayPrune }), request);
  const { text, calls, replay, cutOff } = reply;
  const said: Message = { role: 'assistant', text, calls, replay };
  assignment.messages.push(said);
  // What was cut off is of no use, and would fill the window.
  request.messages.push(cutOff ? { role: 'assistant', text: '(My answer was too long.)', calls: [] } : said);
  if (!cutOff) return reply;
  throw badAnswer('The answer was cut off at the output limit.', 'Be briefer, and make large changes as small edits.');
}

function say(message: Message, thread: Message[], { messages }: Assignment): void {
  thread.push(message);
  messages.push(message);
}

/** A folder's own instructions come with the first result from inside it. */
function withFolderInstructions({ text, path }: ToolResult, request: ModelRequest, assignment: Assignment): string {
  if (!path) return text;
  const told = [request.system, ...request.messages.map((message) => message.text)];
  const { relative } = assignment.checkout.files.locateToRead(path);
  const more = !relative.startsWith('../') && instructionsAbout([relative], told, assignment);
  return more
    ? `${text}\n\n[Not part of the result. The project's instructions, which your changes must follow:]\n${more}`
    : text;
}

function screened(text: string): string {
  if (hasHiddenInstructions(text))
    throw blocked('Text meant for the model hides instructions in invisible characters.');
  return text;
}
