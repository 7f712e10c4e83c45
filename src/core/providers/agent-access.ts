// What an outside agent needs beside a request. A model ignores all of it.
import type { CommandSetting } from '../base/command-setting';
import type { Message } from './message';

export interface AgentAccess {
  /** Variables to add for its process. */
  env?: Record<string, string>;
  /** Puts a command line in the sandbox, if one was asked for. */
  confine?: (argv: string[], needs: AgentNeeds) => Promise<{ argv: string[]; env: Record<string, string> }>;
  /** Without one, the agent only answers, in an empty folder. */
  task?: AgentTask;
}

export interface AgentNeeds {
  cwd: string;
  /** The folder of its sessions. */
  root: string;
  writable: string[];
  programs: string[];
}

/** One unit's work in a checkout. Turns that are given the same task share a session. */
export interface AgentTask {
  /** An idle turn cannot be an answer to it. */
  readonly isWriter: boolean;
  /** Watches and guards the checkout during `work`. What a turn that throws has changed is put back. */
  turn<T>(
    signal: AbortSignal,
    work: (setting: CommandSetting) => Promise<T>,
  ): Promise<{ result: T; hasChanged: boolean }>;
  /** What to send for `text`, with what the agent has yet to be told. */
  promptFor(text: string): string;
  /** Rejects if the turn must end. */
  allows(action: AgentAction): Promise<boolean>;
  /** The user has said something with a refusal, and the agent has yet to be told. */
  readonly hasRemark: boolean;
  /** The agent has begun a tool call. */
  began(action: AgentAction): void;
  /** Keeps the turn's tool calls for the transcript. */
  record(messages: Message[]): void;
  /** The agent's words, with paths as the workspace's own. */
  shown(text: string): string;
}

/** A tool call, as the agent describes it. */
export interface AgentAction {
  kind: 'read' | 'edit' | 'delete' | 'command' | 'other';
  /** Who makes it, as `provider/model`. */
  agent?: string;
  title: string;
  command?: string;
  paths: string[];
  edits: { path: string; oldText?: string | null; newText: string }[];
}
