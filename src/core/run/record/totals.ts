// What a run comes to. The library's types name these, so they are written out and not inferred from a schema.
import type { Expectation, Named } from '../../base/verdict';
import type { Usage } from '../../providers/ledger';

/** How many units came this far. */
export interface FunnelStage {
  label: string;
  count: number;
}

/** What one model was given, finished and cost. */
export interface ModelTally {
  model: string;
  /** Units whose work it tried, and units that passed with it as their last model. */
  tried: number;
  solved: number;
  usage: Usage;
}

/** Units of one step that failed for the same cause. */
export interface FailureGroup {
  step: string;
  /** An error's code or rule, such as `TS2345`, or else its words without what is particular to one file. */
  cause: string;
  units: string[];
  /** What they are called: `file` or `item`. */
  noun: string;
  /** How the first of them failed, in a line. */
  example: string;
}

export interface SummaryStep {
  id: string;
  /** The checks that must still pass at the end. */
  check: string[];
  expect?: Expectation;
  report?: string;
  /** Its command, if it is a `run` step that closes the pipeline. */
  closing?: string;
  /** The lines of the units that are done; one empty line for a step with no `forEach`. */
  done: string[];
  funnel: FunnelStage[];
}

/** A run as another machine needs it, to join its branch with others and to report on them all. */
export interface RunSummary {
  darnReport: 1;
  runId: string;
  name: string;
  status: string;
  shard?: { index: number; count: number };
  branch?: { name: string; commit: string };
  inputs: Record<string, string>;
  steps: SummaryStep[];
  /** What was failing before the work. */
  known?: Named[];
  groups: FailureGroup[];
  models: ModelTally[];
}
