import { markdownTable, wilson } from '../figures';
import { type Arm, ARMS } from './agents';

export interface Result {
  id: string;
  arm: Arm;
  /** The untouched tests pass on the program as the run left it. */
  solved: boolean;
  /** The agent exited with 0 by itself. */
  claimed: boolean;
  /** Files that differ when the task is not solved. */
  leftChanged: string[];
  /** Darn gave up on the tools, and rewrote the file. */
  fellBack: boolean;
  stoppedBy?: 'calls' | 'time';
  calls: number;
  tokens: number;
  seconds: number;
}

/** A row for each arm, over the tasks that every arm with results has finished. */
export function summarise(results: Result[]) {
  const arms = ARMS.filter((arm) => results.some((result) => result.arm === arm));
  const isComplete = ({ id }: Result) => results.filter((other) => other.id === id).length === arms.length;
  const rows = arms.map((arm) => {
    const all = results.filter((result) => result.arm === arm && isComplete(result));
    const count = (test: (result: Result) => unknown) => all.filter(test).length;
    const sum = (name: 'calls' | 'tokens') => all.reduce((total, result) => total + result[name], 0);
    const solved = count((result) => result.solved);
    return [
      arm,
      `${solved} of ${all.length} (${wilson(solved, all.length)})`,
      count((result) => result.solved && result.fellBack),
      sum('calls'),
      sum('tokens'),
      solved ? Math.round(sum('tokens') / solved) : '',
      count((result) => result.claimed),
      count((result) => result.claimed && !result.solved),
      count((result) => result.leftChanged.length),
      count((result) => result.stoppedBy),
    ];
  });
  const head = ['Agent', 'Solved (95% interval)', 'After falling back', 'Calls', 'Tokens', 'For each solved'];
  return markdownTable([...head, 'Claimed', 'False successes', 'Left changed', 'Stopped at a limit'], rows);
}
