import type * as acp from '@agentclientprotocol/sdk';
import { isRecord, withoutEmpty } from '../../base/json';
import { clipMiddle } from '../../base/text';
import type { Message, StreamControl, TokenUsage } from '../provider';
import type { AgentAction, AgentTask } from '../agent-access';
import type { Listener, Session } from './connection';

const MAX_TEXT_CHARS = 16 * 2 ** 20;
const KEPT_CHARS = 4000;

interface Call {
  /** What the agent said on its way to the call. */
  lead: string;
  known: acp.ToolCallUpdate;
  isShown?: boolean;
}

/** What an agent says, does and asks for during one turn. */
export class Turn implements Listener {
  /** Its last message: what it said after its last tool call. */
  text = '';
  readonly usage: TokenUsage = { inputTokens: 0, outputTokens: 0 };
  /** A request was refused, and it has called no tool since. */
  wasRefused = false;
  private readonly calls = new Map<string, Call>();
  private readonly failure = new AbortController();
  readonly signal: AbortSignal;

  constructor(
    private readonly session: Session,
    private readonly task: AgentTask | undefined,
    private readonly stream: StreamControl,
  ) {
    this.signal = AbortSignal.any([stream.signal, this.failure.signal]);
  }

  get hasCalledTools(): boolean {
    return this.calls.size > 0;
  }

  /** What it has said so far was not its last word. */
  goOn(): void {
    this.text = '';
    this.wasRefused = false;
  }

  update(update: acp.SessionUpdate): void {
    this.stream.onProgress();
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') this.track(update);
    else if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      if (this.text.length < MAX_TEXT_CHARS) this.text += update.content.text;
      this.stream.onProgress(update.content.text.length);
    } else if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') {
      // It is the whole session's.
      this.usage.chargedUsd = (this.usage.chargedUsd ?? 0) + Math.max(0, update.cost.amount - this.session.spentUsd);
      this.session.spentUsd = update.cost.amount;
    }
  }

  /** It is allowed only once, so that nothing is written to its own settings. */
  async permit({ toolCall, options }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse> {
    try {
      const action = this.track(toolCall);
      // Codex calls a command a read or a search by what it seems to do.
      const kind = action.command !== undefined && action.kind !== 'other' ? 'command' : action.kind;
      // Leaving plan mode changes nothing by itself. Its lasting answers would stop the agent from asking.
      const isModeSwitch = this.calls.get(toolCall.toolCallId)?.known.kind === 'switch_mode';
      const wish = { ...action, kind, agent: this.stream.model };
      const asked = isModeSwitch ? Promise.resolve(true) : (this.task?.allows(wish) ?? Promise.resolve(false));
      const isAllowed = await (this.stream.whileAsking?.(asked) ?? asked);
      if (!isAllowed) this.wasRefused = true;
      const kinds = isAllowed ? ['allow_once', isModeSwitch ? 'reject_once' : 'allow_always'] : ['reject_once'];
      const [option] = kinds.flatMap((wanted) => options.filter((some) => some.kind === wanted));
      if (option) return { outcome: { outcome: 'selected', optionId: option.optionId } };
    } catch (error) {
      this.failure.abort(error);
    }
    return { outcome: { outcome: 'cancelled' } };
  }

  /** Token counts are not yet a stable part of the protocol, and not every agent gives them. */
  ended(response: acp.PromptResponse): void {
    const { usage } = response as { usage?: unknown };
    const count = (name: string): number => (isRecord(usage) && Number(usage[name])) || 0;
    // Gemini CLI counts cached tokens among its input as well, as its total shows.
    const hasCached = count('totalTokens') === count('inputTokens') + count('outputTokens');
    const inputTokens = count('inputTokens') + (hasCached ? 0 : count('cachedReadTokens') + count('cachedWriteTokens'));
    const outputTokens = count('outputTokens');
    const { counted } = this.session;
    this.usage.inputTokens += Math.max(0, inputTokens - (counted?.inputTokens ?? 0));
    this.usage.outputTokens += Math.max(0, outputTokens - (counted?.outputTokens ?? 0));
    if (counted && inputTokens > 0) this.session.counted = { inputTokens, outputTokens };
  }

  /** Its tool calls as a conversation. */
  messages(): Message[] {
    return [...this.calls].flatMap(([id, { lead, known }]): Message[] => {
      const { title, command } = actionOf(known);
      const name = known.kind ?? 'other';
      const input = clipMiddle(JSON.stringify(command ? { command } : { title, input: known.rawInput }), KEPT_CHARS);
      const said = (known.content ?? []).map((part) =>
        part.type === 'content' && part.content.type === 'text' ? part.content.text : '',
      );
      const text = clipMiddle([known.status ?? 'pending', ...said].join('\n').trim(), KEPT_CHARS);
      return [
        { role: 'assistant', text: lead, calls: [{ id, name, input }] },
        { role: 'tool', callId: id, name, text },
      ];
    });
  }

  /** An update holds only what has changed. */
  private track(update: acp.ToolCallUpdate): AgentAction {
    let call = this.calls.get(update.toolCallId);
    if (!call) {
      call = { lead: this.text, known: { toolCallId: update.toolCallId } };
      this.calls.set(update.toolCallId, call);
      this.goOn();
    }
    Object.assign(call.known, withoutEmpty(update));
    const action = actionOf(call.known);
    // A call may be announced while the model is still writing its arguments.
    const { status, rawInput } = call.known;
    const isBare = status === 'pending' && action.paths.length === 0 && Object.keys(rawInput ?? {}).length === 0;
    if (!isBare && !call.isShown) {
      call.isShown = true;
      this.task?.began(action);
    }
    this.stream.onProgress(1);
    return action;
  }
}

const KINDS: Partial<Record<acp.ToolKind, AgentAction['kind']>> = {
  read: 'read',
  search: 'read',
  think: 'read',
  edit: 'edit',
  move: 'edit',
  delete: 'delete',
  execute: 'command',
};

/** A tool for files may call its own verb a command. */
const EDITOR_VERBS: unknown[] = ['view', 'create', 'str_replace', 'insert', 'edit'];

function actionOf({ kind, title, rawInput, locations, content }: acp.ToolCallUpdate): AgentAction {
  const input = isRecord(rawInput) ? rawInput : {};
  const isEditorVerb = kind !== 'execute' && EDITOR_VERBS.includes(input.command);
  const command =
    commandOf(isEditorVerb ? undefined : input.command) ?? (kind === 'execute' ? (title ?? undefined) : undefined);
  const edits = (content ?? []).filter((part) => part.type === 'diff');
  const named = [
    ...(locations ?? []).map(({ path }) => path),
    ...edits.map(({ path }) => path),
    ...[input.path, input.file_path, input.filePath],
  ];
  const paths = [...new Set(named.filter((path) => typeof path === 'string'))];
  return {
    kind: KINDS[kind ?? (command ? 'execute' : 'other')] ?? 'other',
    title: title ?? kind ?? 'a tool',
    command,
    paths,
    edits,
  };
}

/** A list of words is a shell and its script, or else a program and its arguments. */
function commandOf(given: unknown): string | undefined {
  if (!Array.isArray(given)) return typeof given === 'string' ? given : undefined;
  const words = given.map(String);
  const [shell = '', flag = '', script] = words;
  if (words.length === 3 && /^(?:(?:\/usr)?\/bin\/)?(?:ba|z)?sh$/.test(shell) && /^-l?c$/.test(flag)) return script;
  return words.map((word) => (/^[\w./=:@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`)).join(' ');
}
