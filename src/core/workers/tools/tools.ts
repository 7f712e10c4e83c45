import * as z from 'zod';
import { listFiles, searchFiles } from '../../workspace/search/find';
import { type Assignment, gaveUp } from '../assignment';
import { type Tool, tool } from './define';

const path = z.string();
const text = z.string();
const scope = { path: path.optional(), glob: text.optional() };

export const READING_TOOLS: Tool[] = [
  tool('list_files', 'List the files below a folder.', scope, (input, { checkout, signal }) =>
    listFiles(checkout.root, { ...input, workspace: checkout.files.roots.workspace }, signal),
  ),
  tool(
    'search',
    'Find lines in the files.',
    {
      pattern: text.describe('A regular expression'),
      ...scope,
      context: z.int().optional().describe('Lines around each match'),
    },
    (input, { checkout, signal }) =>
      searchFiles(checkout.root, { ...input, workspace: checkout.files.roots.workspace }, signal),
  ),
  tool(
    'read_file',
    'Read a file, or a range of its lines.',
    { path, start_line: z.int().optional(), end_line: z.int().optional() },
    ({ path, start_line: start, end_line: end }, { checkout }) => checkout.files.read(path, { start, end }),
  ),
];

export const EDITING_TOOLS: Tool[] = [
  tool(
    'edit_file',
    'Replace old_text with new_text in a file.',
    {
      path,
      old_text: text.describe('Copied exactly; must occur once'),
      new_text: text,
      replace_all: z.boolean().optional(),
      edits: z
        .array(z.object({ old_text: text, new_text: text, replace_all: z.boolean().optional() }))
        .optional()
        .describe('Further edits to the file'),
    },
    async ({ path, edits = [], ...first }, assignment) => {
      // A model that lists all of its edits repeats the first beside them, or leaves that one empty.
      const isSpare =
        edits.length > 0 &&
        (!first.old_text || edits.some((edit) => edit.old_text === first.old_text && edit.new_text === first.new_text));
      const all = [...(isSpare ? [] : [first]), ...edits].map((edit) => ({
        oldText: edit.old_text,
        newText: edit.new_text,
        everywhere: edit.replace_all ?? first.replace_all,
      }));
      return withProblems(await assignment.checkout.files.edit(path, all), path, assignment);
    },
  ),
  tool(
    'write_file',
    'Create a file, or replace all of one that you have read.',
    { path, content: text },
    async ({ path, content }, assignment) =>
      withProblems(await assignment.checkout.files.write(path, content), path, assignment),
  ),
  tool('move_file', 'Move or rename a file.', { from: path, to: path }, ({ from, to }, { checkout }) =>
    checkout.files.move(from, to),
  ),
  tool('delete_file', 'Delete a file.', { path }, ({ path }, { checkout }) => checkout.files.delete(path)),
];

export const WRITING_TOOLS: Tool[] = [
  ...READING_TOOLS,
  ...EDITING_TOOLS,
  tool('run_command', 'Run a shell command.', { command: text }, ({ command }, { checkout, signal }) =>
    checkout.runCommand(command, signal),
  ),
  tool('give_up', 'End a task that cannot be done honestly.', { reason: text }, ({ reason }) => {
    throw gaveUp(reason);
  }),
];

async function withProblems(result: string, path: string, { checkout, signal }: Assignment): Promise<string> {
  const problems = await checkout.newProblems(path, signal);
  return problems.length > 0 ? `${result}\nThe editor now reports:\n${problems.join('\n')}` : result;
}
