import type { PromptResponse } from '@agentclientprotocol/sdk';
import type { CommandSetting } from '../../base/command-setting';
import type { ProviderSettings } from '../../base/settings';
import type { ModelRequest, Provider, Reply, StreamControl } from '../provider';
import type { AgentAccess } from '../agent-access';
import { AgentConnection, type Session } from './connection';
import { attachedFault, reportedFault, silentFault } from './faults';
import { knownAgentOf } from './known';
import { type Agent, programOf } from './launch';
import { offerOf } from './session-options';
import { Turn } from './turn';

const MAX_IDLE_PROCESSES = 8;
const MAX_FOLLOW_UPS = 3;
const OWN_TOOLS =
  'Where a tool is named above, use your own for that job. Work in the current folder, and do not commit.';
const NO_TOOLS = 'Use no tools.';

interface Idle {
  connection: AgentConnection;
  /** A process keeps the folder and the sandbox that it was started for. */
  place: string;
}

interface Ended {
  turn: Turn;
  stopReason: PromptResponse['stopReason'];
}

/** An outside agent. One request is one whole turn of it, and its reply is the agent's last message. */
export class AgentProvider implements Provider {
  readonly isAgent = true;
  readonly billsByRequest?: boolean;
  private readonly agent: Agent;
  private idle: Idle[] = [];

  constructor(name: string, entry: ProviderSettings, hiddenEnv: string[]) {
    const known = knownAgentOf(entry.command ?? []);
    this.agent = { name, entry, known, hiddenEnv };
    this.billsByRequest = known?.billsByRequest;
  }

  /** It settles only when the agent has stopped working, and what it changed is known. */
  async send(model: string, request: ModelRequest, stream: StreamControl): Promise<Reply> {
    const { task } = stream.agentAccess ?? {};
    const work = (setting?: CommandSetting): Promise<Ended> => this.take(model, request, stream, setting);
    const { result, hasChanged } = task ? await task.turn(stream.signal, work) : { result: await work() };
    const { turn, stopReason } = result;
    if (stopReason !== 'refusal' && !hasChanged && !turn.hasCalledTools) {
      // Tokens were counted, so a model wrote it.
      const fault = turn.usage.outputTokens > 0 ? undefined : reportedFault(this.agent, turn.text);
      if (fault && (task?.isWriter || fault.diagnosis.kind !== 'unknown')) throw fault;
      if (!turn.text.trim() && turn.usage.outputTokens === 0 && !stopReason.startsWith('max_'))
        throw silentFault(this.agent);
    }
    task?.record(turn.messages());
    return {
      text: task?.shown(turn.text) ?? turn.text,
      calls: [],
      cutOff: stopReason === 'max_tokens' || stopReason === 'max_turn_requests',
      ...(stopReason === 'refusal' && { slip: 'refusal' }),
      usage: turn.usage,
    };
  }

  /** Starting an agent takes seconds, so its other models are left to `examine`. */
  listModels(): Promise<string[]> {
    return new Promise((resolve) => resolve(programOf(this.agent) ? ['default'] : []));
  }

  /** Starts the agent and opens a session, which spends nothing. Gives the models that it offers. */
  async examine(model: string, agentAccess: AgentAccess, signal: AbortSignal): Promise<string[]> {
    const connection = await AgentConnection.start(this.agent, undefined, agentAccess);
    try {
      return offerOf(await connection.open(model, undefined, signal), 'model').values;
    } finally {
      await connection.end({ isIdle: !signal.aborted });
    }
  }

  async dispose(): Promise<void> {
    await Promise.all(this.idle.splice(0).map(({ connection }) => connection.end({ isIdle: true })));
  }

  /** Whatever goes wrong ends the process, so that nothing is written after the checkout was last looked at. */
  private async take(
    model: string,
    request: ModelRequest,
    stream: StreamControl,
    setting?: CommandSetting,
  ): Promise<Ended> {
    const agentAccess = stream.agentAccess ?? {};
    const place = JSON.stringify([setting?.cwd, agentAccess.confine !== undefined]);
    const connection =
      (await this.reuse(place, agentAccess)) ?? (await AgentConnection.start(this.agent, setting, agentAccess));
    try {
      connection.process.noteDeathIn(setting?.deathNote);
      const ended = await this.converse(connection, model, request, stream);
      connection.process.noteDeathIn(undefined);
      if (this.idle.push({ connection, place }) > MAX_IDLE_PROCESSES)
        await this.idle.shift()?.connection.end({ isIdle: true });
      return ended;
    } catch (error) {
      await connection.end();
      throw error;
    }
  }

  /** The process that holds the task's session, or else any that is fit for the place. */
  private async reuse(place: string, { task }: AgentAccess): Promise<AgentConnection | undefined> {
    const spent = this.idle.filter(({ connection }) => !connection.isUsable);
    const fit = this.idle.filter((one) => one.place === place && !spent.includes(one));
    const taken = fit.find(({ connection }) => connection.session?.task === task) ?? fit[0];
    this.idle = this.idle.filter((one) => one !== taken && !spent.includes(one));
    await Promise.all(spent.map(({ connection }) => connection.end({ isIdle: true })));
    return taken?.connection;
  }

  private async converse(
    connection: AgentConnection,
    model: string,
    request: ModelRequest,
    stream: StreamControl,
  ): Promise<Ended> {
    const { task } = stream.agentAccess ?? {};
    const isNew = !task || connection.session?.task !== task || connection.session.model !== model;
    if (isNew) await connection.open(model, task, stream.signal);
    const turn = new Turn(connection.session as Session, task, stream);
    const news = newsIn(request, isNew);
    let text = isNew ? `${request.system}\n\n${task ? OWN_TOOLS : NO_TOOLS}\n\n${news}` : news;
    try {
      for (let followUps = 0; ; followUps++) {
        const response = await connection.prompt(task?.promptFor(text) ?? text, turn, turn.signal);
        const { stopReason = 'end_turn' } = response;
        turn.ended(response);
        const isMarked = this.agent.known?.errorMark?.test(turn.text) && turn.hasCalledTools;
        const fault = attachedFault(this.agent, response) ?? (isMarked && reportedFault(this.agent, turn.text));
        if (fault) throw fault;
        // Some agents take a refusal for the end of the task.
        const hasStopped = stopReason === 'cancelled' || !turn.text.trim() || this.agent.known?.stopsAtRefusal;
        const wasCutShort = task?.hasRemark || (turn.wasRefused && hasStopped);
        if (!wasCutShort && stopReason === 'cancelled') throw silentFault(this.agent);
        if (!wasCutShort) return { turn, stopReason };
        if (followUps === MAX_FOLLOW_UPS) return { turn, stopReason: 'max_turn_requests' };
        text = 'Go on without what was refused.';
        turn.goOn();
      }
    } catch (error) {
      if (turn.signal.aborted) task?.record(turn.messages());
      throw error;
    } finally {
      if (turn.hasCalledTools || turn.usage.chargedUsd) stream.onUsage?.(turn.usage);
    }
  }
}

/** What the session has not been told. Another model's tool calls mean nothing to it. */
function newsIn({ messages }: ModelRequest, isNewSession: boolean): string {
  const from = isNewSession ? 0 : messages.findLastIndex(({ role }) => role === 'assistant') + 1;
  const said = messages.slice(from).flatMap(({ role, text }) => (role === 'user' ? [text] : []));
  const wasBegun = isNewSession && messages.some(({ role }) => role === 'tool');
  return [...said, ...(wasBegun ? ['Some of this may be done already. Look before you act.'] : [])].join('\n\n');
}
