import { jsonIn } from '../base/json-answer';
import { schemaErrors } from '../pipeline/answer-schema';
import { type Assignment, badAnswer, NoTools } from './assignment';
import { answer, converse, discuss, nonEmpty } from './converse';
import { type PlannedStep, readPlan } from './plan';
import { ASK, PLAIN_REVIEWER, PLAIN_VERDICT, PLANNER, REVIEWER, systemFor } from './prompts';
import { READING_TOOLS } from './tools/tools';
import { readPlainReview, readReview, type Review } from './review';

export { write } from './writer';

export function ask(assignment: Assignment): Promise<string> {
  return discuss(ASK, assignment);
}

/** A model without tools cannot look at the project, so it is not asked: the goal is the plan's one step. */
export function plan(assignment: Assignment, goal: string): Promise<PlannedStep[]> {
  return study(PLANNER, assignment).then(readPlan, (error: unknown) => {
    if (!(error instanceof NoTools)) throw error;
    return [{ id: 'change', task: goal, needs: [] }];
  });
}

export function review(assignment: Assignment): Promise<Review> {
  return study(REVIEWER, assignment).then(readReview, async (error: unknown) => {
    if (!(error instanceof NoTools)) throw error;
    return readPlainReview(await answer(PLAIN_REVIEWER, `${assignment.prompt}\n\n${PLAIN_VERDICT}`, assignment));
  });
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

async function study(role: string, assignment: Assignment): Promise<string> {
  return nonEmpty(await converse({ system: systemFor(role, assignment), tools: READING_TOOLS }, assignment));
}
