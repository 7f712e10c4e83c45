import {
  type CallToolResult,
  type InputRequiredResult,
  isInputRequiredResult,
  type StandardSchemaWithJSON,
  type ToolAnnotations,
} from '@modelcontextprotocol/server';
import * as z from 'zod';
import { checkShape, envelopeOf, fields, invalidValue } from '../core';
import type { Call } from './attend';
import { errorSchema } from './schemas';

interface Tool<Input extends z.ZodRawShape, Output extends z.ZodRawShape> {
  name: string;
  title: string;
  description: string;
  annotations: ToolAnnotations;
  input: Input;
  output: Output;
  /** The call has failed if its answer holds `error`. Otherwise that is only news of a run. */
  failsWithRun?: boolean;
  answer(input: z.output<z.ZodObject<Input>>, call: Call): Answer<Output> | Promise<Answer<Output>>;
}

type Answer<Output extends z.ZodRawShape> = z.output<z.ZodObject<Output>> | InputRequiredResult;

/** What stays the same from call to call. */
export type Connection = Omit<Call, 'request'>;

export const READS = { readOnlyHint: true, openWorldHint: false };
export const RUNS = { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true };
export const TAKES_BACK = { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false };

const ADVICE = {
  mode: "The mode is the user's setting.",
  check: "The check is the pipeline's, or the project's tests.",
};

/** Registers a tool whose every failure, a bad argument included, is the envelope. */
export function register<Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  connection: Connection,
  tool: Tool<Input, Output>,
): void {
  const { name, title, description, annotations, input, output } = tool;
  const config = { title, description, annotations, inputSchema: unchecked(input), outputSchema: orEnvelope(output) };
  connection.server.registerTool(name, config, async (given, { mcpReq: request }) => {
    try {
      const { data, issues } = checkShape(fields(input, ADVICE), given);
      if (!data) throw invalidValue(`The arguments of ${name} are not valid`, issues.slice(0, 20));
      const answer = await tool.answer(data, { ...connection, request });
      return isInputRequiredResult(answer) ? answer : reply(answer, tool.failsWithRun === true && 'error' in answer);
    } catch (error) {
      return reply(envelopeOf(error), true);
    }
  });
}

function reply(content: object, isError: boolean): CallToolResult {
  const text = JSON.stringify(content);
  return {
    content: [{ type: 'text', text }],
    structuredContent: JSON.parse(text) as object,
    ...(isError && { isError }),
  };
}

/** Lists the schema and lets everything through, because the SDK would answer a mismatch with plain text. */
function unchecked(shape: z.ZodRawShape): StandardSchemaWithJSON {
  const { jsonSchema } = z.strictObject(shape)['~standard'];
  return { '~standard': { version: 1, vendor: 'darn', jsonSchema, validate: (value) => ({ value }) } };
}

/** Some clients hold a failed call's content to the output schema too. */
function orEnvelope(shape: z.ZodRawShape): StandardSchemaWithJSON {
  const required = Object.keys(shape).filter((key) => !(shape[key] instanceof z.ZodOptional));
  const anyOf = [{ required }, { required: ['error'] }];
  return z
    .object({ ...shape, error: errorSchema })
    .partial()
    .meta({ anyOf });
}
