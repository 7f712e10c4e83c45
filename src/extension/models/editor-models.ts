import * as vscode from 'vscode';
import {
  abortable,
  type Advice,
  argumentsOf,
  diagnoseFailure,
  didYouMean,
  type FaultKind,
  type Message,
  messageOf,
  type ModelRequest,
  portableHistory,
  type Provider,
  ProviderFault,
  type Reply,
  type StreamControl,
} from '../../core';

/** The `vscode` provider: the language models that the editor and its extensions supply. */
export const editorModels: Provider = {
  // Accounts have been suspended for bulk use of these models.
  maxConcurrency: 1,
  buffersToolCalls: true,
  billsByRequest: true,

  async send(name, request, stream) {
    const cancellation = new vscode.CancellationTokenSource();
    try {
      // Cancelling does not end a stream that is under way.
      return await abortable(converse(name, request, stream, cancellation.token), stream.signal);
    } catch (error) {
      cancellation.cancel();
      stream.signal.throwIfAborted();
      // Copilot's way to say that the model reached its output limit.
      if (/^Response too long\b/.test(messageOf(error))) return { text: '', calls: [], cutOff: true };
      throw error instanceof ProviderFault ? error : await faultOf(error);
    } finally {
      cancellation.dispose();
    }
  },

  listModels: async (signal) => (await abortable(usableModels(), signal)).map(nameOf),

  describe: async (name, signal) => ({ contextTokens: (await abortable(find(name), signal)).maxInputTokens }),
};

/** The same for work that no user began. A first request can open the editor's consent dialog, so none is sent. */
export function consentedModels(access: vscode.LanguageModelAccessInformation): Provider {
  return {
    ...editorModels,
    async send(name, request, stream) {
      if (access.canSendRequest(await find(name))) return editorModels.send(name, request, stream);
      const nextStep = "Start a run yourself, and allow Darn to use the editor's models when you are asked.";
      throw new ProviderFault({ kind: 'auth' }, 'No request was sent.', undefined, { ...NO_CONSENT, nextStep });
    },
  };
}

/** A model's name after `vscode/`. */
export const nameOf = ({ vendor, id }: vscode.LanguageModelChat): string => `${vendor}/${id}`;

/** These vendors list models only to fill the pickers of their own agents. Asked by anyone else, they say nothing. */
const SILENT_VENDORS = ['claude-code', 'copilotcli'];

const usableModels = async (): Promise<vscode.LanguageModelChat[]> =>
  (await vscode.lm.selectChatModels()).filter(({ vendor }) => !SILENT_VENDORS.includes(vendor));

async function converse(
  name: string,
  { system, messages, tools, temperature }: ModelRequest,
  { onProgress }: StreamControl,
  token: vscode.CancellationToken,
): Promise<Reply> {
  const options: vscode.LanguageModelChatRequestOptions = {
    justification: 'Darn uses this model to run your pipelines.',
    tools: tools?.map(({ name, description, parameters }) => ({ name, description, inputSchema: parameters })),
    modelOptions: temperature === undefined ? undefined : { temperature },
  };
  const response = await (
    await find(name)
  ).sendRequest(toChat(system, portableHistory(messages, `vscode/${name}`)), options, token);
  // The editor reports neither usage nor why a reply ended.
  const reply: Reply = { text: '', calls: [], cutOff: false, replay: { model: `vscode/${name}`, parts: null } };
  for await (const part of response.stream) {
    if (token.isCancellationRequested) break;
    const text = part instanceof vscode.LanguageModelTextPart ? part.value : '';
    onProgress(text.length);
    reply.text += text;
    if (part instanceof vscode.LanguageModelToolCallPart) {
      reply.calls.push({ id: part.callId, name: part.name, input: JSON.stringify(part.input ?? {}) });
    }
  }
  return { ...reply, cutOff: reply.calls.length === 0 && endsInOpenBlock(reply.text) };
}

/** The one sign, in the text alone, that a reply was cut short. */
function endsInOpenBlock(text: string): boolean {
  let open: string | undefined;
  for (const [, fence = '', rest = ''] of text.matchAll(/^ {0,3}(`{3,})([^`\n]*)$/gm)) {
    if (open === undefined) open = fence;
    else if (fence.length >= open.length && !rest.trim()) open = undefined;
  }
  return open !== undefined && !text.trimEnd().endsWith(open);
}

async function find(name: string): Promise<vscode.LanguageModelChat> {
  const models = await usableModels();
  const found =
    models.find((model) => nameOf(model) === name) ?? models.find(({ id, family }) => [id, family].includes(name));
  if (found) return found;
  const advice =
    models.length > 0 ? didYouMean(name, models.map(nameOf)) : ' Sign in to an extension that supplies one.';
  throw new ProviderFault({ kind: 'model-unavailable' }, `The editor has no model "${name}".${advice}`);
}

/** There is no system role, and a tool's result is a part of a user message. Neighbours of one role are joined. */
function toChat(system: string, messages: Message[]): vscode.LanguageModelChatMessage[] {
  const { User, Assistant } = vscode.LanguageModelChatMessageRole;
  const turns = [{ role: User, parts: partsOf({ role: 'user', text: system && `${system}\n\n` }) }];
  for (const message of messages) {
    const role = message.role === 'assistant' ? Assistant : User;
    const parts = partsOf(message);
    if (turns.at(-1)?.role === role) turns.at(-1)?.parts.push(...parts);
    else if (parts.length > 0) turns.push({ role, parts });
  }
  return turns.map(({ role, parts }) => new vscode.LanguageModelChatMessage(role, parts));
}

function partsOf(message: Message): vscode.LanguageModelInputPart[] {
  const text = new vscode.LanguageModelTextPart(message.text);
  if (message.role === 'tool') return [new vscode.LanguageModelToolResultPart(message.callId, [text])];
  const calls = (message.role === 'assistant' ? message.calls : []).map(
    ({ id, name, input }) => new vscode.LanguageModelToolCallPart(id, name, argumentsOf(input)),
  );
  return message.text ? [text, ...calls] : calls;
}

/** An error's name and code reach us, but no status, and its message may be in any language. */
const KINDS = new Map<unknown, FaultKind>([
  ['ChatQuotaExceeded', 'quota'],
  ['ChatRateLimited', 'rate-limit'],
  ['NoPermissions', 'auth'],
  ['Blocked', 'quota'],
  ['NotFound', 'model-unavailable'],
]);

const NO_CONSENT: Advice = {
  reason: "Darn has not been allowed to use the editor's models",
  nextStep: 'Allow it when the editor asks, or in the Accounts menu under Manage Language Model Access. Then resume.',
};
const SIGNED_OUT: Advice = {
  reason: 'the account behind the model was refused',
  nextStep: 'Sign in to the extension that supplies the model, then resume.',
};

async function faultOf(error: unknown): Promise<ProviderFault> {
  const { name, code, cause } = Object(error) as Partial<vscode.LanguageModelError>;
  const body = cause instanceof Error ? `${messageOf(error)} (${cause.message})` : messageOf(error);
  const diagnosis = await diagnoseFailure({ body });
  const kind = KINDS.get(name) ?? KINDS.get(code) ?? diagnosis.kind;
  const advice = code === 'NoPermissions' ? NO_CONSENT : kind === 'auth' ? SIGNED_OUT : undefined;
  return new ProviderFault({ ...diagnosis, kind }, body, undefined, advice);
}
