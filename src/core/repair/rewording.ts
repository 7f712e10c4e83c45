import { describeFailure, type Failure } from '../base/failure';
import { clipMiddle } from '../base/text';
import { statedTokens } from '../diagnosis/details';
import type { Attempt } from './options';

const EVIDENCE_CHARS = 8000;
const SHORTEST_GOAL_CHARS = 1000;

/** What one task is asked in each of its repairs. */
export class Rewording {
  private latest: string;

  constructor(private goal: string) {
    this.latest = goal;
  }

  /** `advise` asks a model for another approach. */
  async goalFor(
    { strategy, failure }: Pick<Attempt, 'strategy' | 'failure'>,
    advise: (question: string) => Promise<string>,
  ): Promise<string> {
    if (!failure || strategy === 'retry-tool' || failure.category === 'provider-error') return this.latest;
    if (strategy === 'alternative-approach') {
      this.latest = withAdvice(this.goal, failure, await advise(adviceRequest(this.goal, failure)));
    } else if (failure.category !== 'context-limit') {
      this.latest = `${this.goal}\n\n${repairNote(failure)}`;
    } else if (strategy === 're-prompt') {
      this.goal = clipMiddle(this.goal, Math.max(SHORTEST_GOAL_CHARS, this.goal.length * shareThatFits(failure)));
      this.latest = this.goal;
    }
    return this.latest;
  }
}

export function repairNote(failure: Failure): string {
  return `${account(failure)}\n\nPut that right.`;
}

/** Half, or less if the refusal says by how much the request was too long. */
function shareThatFits(failure: Failure): number {
  const { limit, used } = statedTokens(describeFailure(failure));
  return limit && used ? Math.min(0.5, (0.8 * limit) / used) : 0.5;
}

function withAdvice(goal: string, failure: Failure, advice: string): string {
  // A small model takes a proposed diff for the state of the file, and then quotes lines that are not there.
  const words = advice.replace(/^```diff\n[^]*?(?:^```$|$(?![^]))/gm, '').trim() || advice.trim();
  return `${goal}\n\n${account(failure)}\n\nTake a different approach this time.\n${clipMiddle(words, 2000)}`;
}

function adviceRequest(goal: string, failure: Failure): string {
  const ask = 'In at most four sentences, describe a fundamentally different approach. Do not carry it out.';
  return `Several attempts at this task have failed.\n\n${clipMiddle(goal, 4000)}\n\n${account(failure)}\n\n${ask}`;
}

function account(failure: Failure): string {
  return `The last attempt failed. ${clipMiddle(describeFailure(failure), EVIDENCE_CHARS)}`;
}
