import type * as vscode from 'vscode';
import { describeFailure, resultOf, verifiedUnitOf } from '../../core';
import { answer } from '../chat/tools';
import { namedWorkspace } from '../folders';
import { signalOf } from '../dialogs/progress';
import { verifyIn } from './commands';

/** For the editor's agent. It cannot accept a weakened test: that is for the user. */
export function verifyTool(
  darn: Parameters<typeof verifyIn>[0],
  { input }: { input: { base?: string; workspace?: string } },
  token: vscode.CancellationToken,
): Promise<vscode.LanguageModelToolResult> {
  return answer(async () => {
    const run = await verifyIn(
      darn,
      namedWorkspace(input.workspace),
      { base: input.base },
      { signal: signalOf(token) },
    );
    const { failure } = verifiedUnitOf(run) ?? {};
    return { ...resultOf(run), failure: failure && describeFailure(failure), notices: run.notices };
  });
}
