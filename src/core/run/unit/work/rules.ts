import type { AgentStep } from '../../../pipeline/pipeline';

const PROVE_IT = 'Where behaviour changes, add a test that fails without the change. For a bug, write that test first.';

interface Rights {
  only?: readonly string[];
  allowed: string[];
  isChecked: boolean;
  isSandboxed: boolean;
}

/** What a step's writers may not change and what they may run, in words for them or for their planner. */
export function describeRules(
  { agent, protect, testEdits, prove }: AgentStep,
  { only, allowed, isChecked, isSandboxed }: Rights,
): string {
  if (agent !== 'writer' && agent !== 'planner') return '';
  const judge =
    testEdits === 'review'
      ? 'What defines the check is protected. Existing tests may change where the task calls for it.'
      : 'Existing tests, and what defines the check, are protected: change the code instead.';
  const rules = [
    only && `Only these may change: ${only.join(', ')}`,
    protect ? protect.length > 0 && `These are protected: ${protect.join(', ')}` : isChecked && judge,
    isChecked && (prove || testEdits === 'review') && PROVE_IT,
    `${agent === 'writer' ? 'You' : 'Writers'} may run: ${[...allowed, isSandboxed ? 'any other command, in a sandbox' : 'git commands that only read'].join(', ')}`,
  ];
  return rules.filter(Boolean).join('\n');
}
