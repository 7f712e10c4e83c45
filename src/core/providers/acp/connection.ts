import { mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import type { CommandSetting } from '../../base/command-setting';
import { messageOf } from '../../base/text';
import { abortable } from '../../base/time';
import type { TokenUsage } from '../provider';
import type { AgentTask, AgentAccess } from '../agent-access';
import { faultOfError, lostFault } from './faults';
import { type Agent, launchOf } from './launch';
import { AgentProcess } from './process';
import { choose, type OpenedSession } from './session-options';

/** Some agents keep a process or a history for each session, and cannot be told to close it. */
const MAX_OPEN_SESSIONS = 20;
/** Without this, Codex reports most failures as the model's own words. */
const TYPED_FAILURES = { jetbrains: { air: { version: 1, capabilities: ['sessionFailure'] } } };

/** Who hears a session during a turn. */
export interface Listener {
  update(update: acp.SessionUpdate): void;
  permit(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse>;
}

export interface Session {
  id: string;
  model: string;
  task?: AgentTask;
  /** What the agent has said that it cost so far, in US dollars. */
  spentUsd: number;
  /** The tokens that it has reported so far, if its counts are the whole session's. */
  counted?: TokenUsage;
}

/** One running agent. It takes one turn at a time, so ending it for one unit harms no other. */
export class AgentConnection {
  /** The last one that was opened. */
  session?: Session;
  private readonly connection: acp.ClientConnection;
  private greeting?: acp.InitializeResponse;
  private listener?: Listener;
  private openSessions = 0;

  /** Without a setting, its sessions are in its own empty folder. */
  static async start(
    agent: Agent,
    setting: CommandSetting | undefined,
    agentAccess: AgentAccess,
  ): Promise<AgentConnection> {
    const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'darn-agent-')));
    try {
      const launch = await launchOf(agent, folder, setting ?? { cwd: folder }, agentAccess);
      const mode = agent.entry.mode ?? (agentAccess.confine && agent.known?.confinedMode) ?? agent.known?.mode;
      return new AgentConnection(agent, new AgentProcess(launch), folder, setting?.cwd ?? folder, mode);
    } catch (error) {
      await rm(folder, { recursive: true });
      throw error;
    }
  }

  private constructor(
    private readonly agent: Agent,
    readonly process: AgentProcess,
    private readonly folder: string,
    private readonly cwd: string,
    private readonly mode: string | undefined,
  ) {
    const listenerOf = (id: string): Listener | undefined => (id === this.session?.id ? this.listener : undefined);
    this.connection = acp
      .client({ name: 'darn' })
      .onNotification('session/update', ({ params }) => listenerOf(params.sessionId)?.update(params.update))
      // A subagent may ask under a session of its own.
      .onRequest(
        'session/request_permission',
        ({ params }) => this.listener?.permit(params) ?? { outcome: { outcome: 'cancelled' } },
      )
      .connect(process.stream);
    // Something that it started may still hold its output open.
    void process.exited.then(() => nextTurn()).then(() => this.connection.close());
  }

  get isUsable(): boolean {
    return !this.connection.signal.aborted && this.openSessions < MAX_OPEN_SESSIONS;
  }

  /** Opens a session in place of the last one, and gives the agent's account of it. */
  async open(model: string, task: AgentTask | undefined, signal: AbortSignal): Promise<OpenedSession> {
    const request = <T>(method: string, params: object): Promise<T> => this.request(method, params, signal);
    this.greeting ??= await this.greet(signal);
    if (this.session && this.greeting.agentCapabilities?.sessionCapabilities?.close) {
      await request('session/close', { sessionId: this.session.id }).then(
        () => this.openSessions--,
        () => {},
      );
    }
    const opened = await request<OpenedSession>('session/new', { cwd: this.cwd, mcpServers: [] });
    this.openSessions++;
    const { entry, known } = this.agent;
    const counted = known?.countsBySession ? { inputTokens: 0, outputTokens: 0 } : undefined;
    this.session = { id: opened.sessionId, model, task, spentUsd: 0, counted };
    if (this.mode) await choose(opened, 'mode', this.mode, request, entry.mode !== undefined);
    if (model !== 'default') await choose(opened, 'model', model, request, true);
    return opened;
  }

  async prompt(text: string, listener: Listener, signal: AbortSignal): Promise<acp.PromptResponse> {
    const sessionId = this.session?.id ?? '';
    this.listener = listener;
    try {
      return await this.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] }, signal);
    } finally {
      if (signal.aborted) this.connection.agent.notify('session/cancel', { sessionId }).catch(() => {});
      // Updates that came before the answer may not have been handed over yet.
      await nextTurn();
      this.listener = undefined;
    }
  }

  async end({ isIdle = false } = {}): Promise<void> {
    this.connection.close();
    await this.process.end({ isIdle });
    await rm(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  /** It is offered no files and no terminal: those would confine nothing, and it has its own. */
  private async greet(signal: AbortSignal): Promise<acp.InitializeResponse> {
    const clientCapabilities = this.agent.known?.name === 'codex' ? { _meta: TYPED_FAILURES } : {};
    const hello = { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities };
    const greeting = await this.request<acp.InitializeResponse>('initialize', hello, signal);
    if (greeting.protocolVersion === acp.PROTOCOL_VERSION) return greeting;
    throw lostFault(this.agent, `it does not speak version ${acp.PROTOCOL_VERSION} of the protocol`, '', false);
  }

  /** Rejects with a `ProviderFault`, or with the signal's reason. */
  private async request<T>(method: string, params: object, signal: AbortSignal): Promise<T> {
    const { agent, connection, process, greeting } = this;
    try {
      return ((await abortable(connection.agent.request(method, params), signal)) ?? {}) as T;
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof acp.RequestError) throw faultOfError(agent, error, greeting?.authMethods);
      const how = (await process.settled()) ?? messageOf(error);
      throw lostFault(agent, `its process ended (${how})`, process.noise, greeting !== undefined);
    }
  }
}
