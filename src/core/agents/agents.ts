import { jsonIn } from '../json-answer';
import { schemaErrors } from '../pipeline/answer-schema';
import { clipMiddle } from '../text';
import { projectFiles } from '../workspace/find';
import { type Assignment, badAnswer, NoTools } from './assignment';
import { answer, converse, nonEmpty } from './converse';
import { type PlannedStep, readPlan } from './plan';
import { ASK, PLANNER, REVIEWER, withInstructions, WRITER } from './prompts';
import { READING_TOOLS, WRITING_TOOLS } from './tools';
import { rewriteFiles } from './whole-file';

export interface Verdict {
  approved: boolean;
  comments: string;
}

const FILE_LIST_CHARS = 2000;

export function ask(assignment: Assignment): Promise<string> {
  return answer(ASK, assignment.prompt, assignment);
}

export async function write(assignment: Assignment): Promise<string> {
  const { bench, instructions } = assignment;
  const commands =
    bench.allowed.length > 0 ? `You may run: ${bench.allowed.join(', ')}` : 'No command is pre-approved.';
  const changesBefore = bench.files.changes.length;
  try {
    const summary = await converse(
      `${withInstructions(WRITER, instructions)}\n\n${commands}`,
      WRITING_TOOLS,
      assignment,
    );
    // Some models fall silent once their edits are made.
    return bench.files.changes.length > changesBefore ? summary : nonEmpty(summary);
  } catch (error) {
    if (!(error instanceof NoTools)) throw error;
    return rewriteFiles(assignment, error.options);
  }
}

export async function plan(assignment: Assignment): Promise<PlannedStep[]> {
  return readPlan(await study(PLANNER, assignment));
}

export async function review(assignment: Assignment): Promise<Verdict> {
  const { verdict, comments } = (jsonIn(await study(REVIEWER, assignment)) ?? {}) as Record<string, unknown>;
  const word = typeof verdict === 'string' ? verdict.trim().toLowerCase() : '';
  if (word !== 'approve' && word !== 'revise') {
    throw badAnswer('The review gave no verdict.', 'Answer with JSON whose "verdict" is "approve" or "revise".');
  }
  const remarks = [comments ?? []].flat().map((item) => (typeof item === 'string' ? item : JSON.stringify(item)));
  return { approved: word === 'approve', comments: remarks.join('\n') };
}

export function askForSchema(prompt: string, schema: Record<string, unknown>): string {
  return `${prompt}\n\nAnswer with JSON alone, meeting this JSON Schema:\n${JSON.stringify(schema)}`;
}

/** The JSON in an answer, tidied, if it meets the schema. */
export async function meetingSchema(text: string, schema: Record<string, unknown>): Promise<string> {
  const value = jsonIn(text);
  if (value === undefined) throw badAnswer('The answer is not JSON.');
  const errors = await schemaErrors(schema, value);
  if (errors.length > 0) throw badAnswer('The answer does not meet the schema.', errors.join('\n'));
  return JSON.stringify(value, null, 2);
}

/** Answers after reading. A model without tools is shown the names of the files instead. */
async function study(role: string, assignment: Assignment): Promise<string> {
  const system = withInstructions(role, assignment.instructions);
  try {
    return nonEmpty(await converse(system, READING_TOOLS, assignment));
  } catch (error) {
    if (!(error instanceof NoTools)) throw error;
    const files = clipMiddle((await projectFiles(assignment.bench.root)).join('\n'), FILE_LIST_CHARS);
    return answer(system, `The project's files:\n${files}\n\n${assignment.prompt}`, assignment);
  }
}
