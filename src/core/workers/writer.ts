import { AttemptFailed } from '../base/failure';
import type { ToolCall } from '../providers/provider';
import { assertNotGivenUp, type Assignment, badAnswer, NoTools } from './assignment';
import { converse, nonEmpty } from './converse';
import { MEND_WITH_TOOLS, systemFor, USE_TOOLS, WRITER } from './prompts';
import { quotesCall } from './reply/text-calls';
import type { ToolResult } from './tools/run-tool';
import { EDITING_TOOLS, WRITING_TOOLS } from './tools/tools';
import { rewriteFiles } from './whole-file/rewrite';

/** A model whose edits fail this often before one has landed will not learn the tools from their errors. */
const MAX_FUMBLES = 4;

const EDITS = EDITING_TOOLS.map(({ name }) => name);
const ALL = WRITING_TOOLS.map(({ name }) => name);

/** The writer. It works through tools, and in whole files if its model has no tools or lands no edit with them. */
export async function write(assignment: Assignment): Promise<string> {
  const { memory, model } = assignment;
  if (memory.rewriter !== undefined && memory.rewriter === model().name) return rewriteFiles(assignment);
  try {
    return await writeWithTools(assignment);
  } catch (error) {
    if (error instanceof NoTools) return rewriteFiles(assignment);
    throw error;
  }
}

async function writeWithTools(assignment: Assignment): Promise<string> {
  const { checkout, memory, isFailing } = assignment;
  const changesBefore = checkout.changes.length;
  const hasChanged = (): boolean => checkout.changes.length > changesBefore;
  let fumbles = 0;
  const onResult = ({ name }: ToolCall, { isMistake }: ToolResult): void => {
    memory.hasLanded ||= hasChanged();
    if (!isMistake || (ALL.includes(name) && !EDITS.includes(name))) return;
    if (++fumbles >= MAX_FUMBLES && !memory.hasLanded)
      throw badAnswer(`The model tried ${MAX_FUMBLES} edits, and none could be made.`);
  };

  let summary: string;
  try {
    summary = await converse(
      {
        system: systemFor(WRITER, assignment),
        tools: WRITING_TOOLS,
        closing: isFailing ? MEND_WITH_TOOLS : USE_TOOLS,
        onResult,
      },
      assignment,
    );
    assertNotGivenUp(summary);
    // Some models fall silent once their edits are made.
    if (hasChanged()) return summary;
    nonEmpty(summary);
  } catch (error) {
    const isStuck = error instanceof AttemptFailed && error.failure.source === 'answer' && !memory.hasLanded;
    const rewritten = isStuck && (fumbles > 0 || ++memory.idleAttempts > 1) && (await fallBack(assignment));
    if (rewritten) return rewritten;
    throw error;
  }
  // Changing nothing may be right. It is not if the model was trying to, or if the check still fails.
  const hasTried = fumbles > 1 || quotesCall(summary, EDITS);
  const hasMeantTo = isFailing && (fumbles > 0 || summary.includes('```'));
  const hasGivenUp = hasMeantTo || (isFailing && ++memory.idleAttempts > 1);
  // One edit that landed, and was wrong, does not show that the model can make the next.
  const isStuck = memory.hasLanded ? hasMeantTo : hasTried || hasGivenUp;
  // Code that follows a refused edit is that edit again, and seldom right. Applied, it would be a second bug to find.
  const offer = isFailing && fumbles === 0 ? summary : '';
  return (isStuck && (await fallBack(assignment, offer))) || summary;
}

/**
 * Tries whole-file mode, once for a unit, and keeps to it if it changes a file. Gives nothing if it does not. While the
 * check fails, any file in the answer will do: back among its tools, the model would only repeat itself, at more cost.
 */
async function fallBack(assignment: Assignment, said?: string): Promise<string | undefined> {
  const { checkout, memory, model, notice, isFailing } = assignment;
  if (memory.hasFallenBack || !assignment.mayRetry) return undefined;
  memory.hasFallenBack = true;
  const changesBefore = checkout.changes.length;
  const hasChanged = (): boolean => checkout.changes.length > changesBefore;
  const result = await rewriteFiles(assignment, said).catch((error: unknown) => {
    const { source, kind } = error instanceof AttemptFailed ? error.failure : {};
    if (hasChanged() || (source !== 'answer' && kind !== 'context-limit')) throw error;
    return undefined;
  });
  if (!hasChanged() && !(isFailing && result)) return undefined;
  memory.rewriter = model().name;
  notice(
    `${memory.rewriter} landed no edit with its tools, so it rewrote whole files. To start that way, set "edits": "whole-file" in its modelOptions.`,
  );
  return result;
}
