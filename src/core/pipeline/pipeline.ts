import type { Isolation } from '../base/settings';
import type { Expectation } from '../base/verdict';

export const AGENTS = ['ask', 'writer', 'reviewer', 'planner'] as const;

export type AgentKind = (typeof AGENTS)[number];

/** As a step's `check`: the project's own test command, found or given when the run starts. */
export const PROJECT_CHECK = 'auto';

export interface Pipeline {
  name: string;
  description?: string;
  inputs: Record<string, PipelineInput>;
  steps: Step[];
}

/** An input with no default is required. */
export interface PipelineInput {
  description?: string;
  default?: string;
}

export type Step = AgentStep | CommandStep;

/** A command or an earlier step that prints a line for each item, a check whose failures name the files, or a backlog's path. */
export type ListSource = { run: string } | { step: string } | { findings: string | string[] } | { tickets: string };

interface StepBase {
  id: string;
  needs: string[];
  /** Globs, where each file that they match is one unit, or a list, where each line is. */
  forEach?: string[] | ListSource;
  concurrency?: number;
  /** One command, or several to run in order until one fails. */
  check?: string | string[];
  /** The command that installs dependencies, once a manifest or a lock file has changed. */
  setup?: string;
  expect?: Expectation;
  /** `false` if the check need hold only when its step ends. */
  recheck?: boolean;
  /** A unit fails unless its verdict is `proven`. */
  prove?: boolean;
  /** A path or glob of the JUnit or SARIF files that the last command of the check writes. */
  report?: string;
  isolation?: Isolation;
  sandbox?: boolean;
  network?: boolean;
  saveAs?: string;
  timeoutMs?: number;
  maxRepairs?: number;
  optional?: boolean;
}

/** The keys that only a step with an agent has. */
interface AgentKeys {
  agent: AgentKind;
  prompt: string;
  /** Run the check before the agent: a pass means that there is nothing to do, and a failure is shown to the agent. */
  checkFirst?: boolean;
  /** With `checkFirst`: the prompt for each file, if the whole fails and its failures lie in several. */
  byFile?: string;
  /** A formatter, which runs on a writer's work before the check. */
  format?: string;
  models?: string[];
  allow?: string[];
  protect?: string[];
  /** Globs, which may hold values. A change outside them is refused, or put back. */
  only?: string[];
  /** `review` lets existing tests change, and lists those that did. */
  testEdits?: 'refuse' | 'review';
  schema?: Record<string, unknown>;
}

export interface AgentStep extends StepBase, AgentKeys {
  run?: undefined;
}

export interface CommandStep extends StepBase, Partial<Record<keyof AgentKeys, undefined>> {
  run: string;
}

/** A pipeline as it is written: what has a default may be left out, and one string may stand for a list. */
export interface PipelineDefinition {
  name?: string;
  description?: string;
  inputs?: Record<string, PipelineInput>;
  steps: (Written<AgentStep> | Written<CommandStep>)[];
}

type ListKey = 'needs' | 'forEach' | 'models' | 'allow' | 'protect' | 'only';

type Written<Kind extends Step> = Omit<Kind, ListKey> & { [Key in ListKey & keyof Kind]?: string | Kind[Key] };

export const DEFAULT_CONCURRENCY = 4;
const DEFAULT_TIMEOUT_MS = 600_000;

export function timeoutOf(step: Step): number {
  return step.timeoutMs ?? DEFAULT_TIMEOUT_MS;
}

/** A pipeline's writers take one file at a time unless it says otherwise: checks may share a port or a database. */
export function concurrencyOf(step: Step): number {
  return step.concurrency ?? (step.agent === 'writer' ? 1 : DEFAULT_CONCURRENCY);
}

/** Whether a step's agent changes files, or adds steps that do. */
export function writesOrPlans({ agent }: Step): boolean {
  return agent === 'writer' || agent === 'planner';
}

/** A step's command, or else its prompt. */
export function textOfStep(step: Step): string {
  return step.agent ? step.prompt : step.run;
}

export function usesProjectCheck({ check }: Step): boolean {
  return [check].flat().includes(PROJECT_CHECK);
}

export function listSourceOf({ forEach }: Step): ListSource | undefined {
  return Array.isArray(forEach) ? undefined : forEach;
}

/** The commands whose failures are a step's list. None if it has another kind of list. */
export function findingsCommandsOf(step: Step): string[] {
  const source = listSourceOf(step);
  return source && 'findings' in source ? [source.findings].flat() : [];
}

/** The path of a step's backlog, if that is its list. */
export function ticketsPathOf(step: Step): string | undefined {
  const source = listSourceOf(step);
  return source && 'tickets' in source ? source.tickets : undefined;
}

/** Whether a step has a `forEach`, or may come to have one. */
export function maySweep(step: Step): boolean {
  return step.forEach !== undefined || step.byFile !== undefined;
}

/** Every template of a step that is filled in for each of its units. */
export function templatesOf(step: Step): string[] {
  return [textOfStep(step), step.only, step.format, step.check, step.report, step.saveAs].flatMap((text) => text ?? []);
}
