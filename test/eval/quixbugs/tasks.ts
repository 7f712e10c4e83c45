// QuixBugs (Lin, Koppel, Chen and Solar-Lezama, 2017), read from a copy that the user has. None of it is in this repository.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Task {
  id: string;
  /** Every other task, in order of name, is kept for tuning. */
  part: 'tune' | 'report';
  files: Record<string, string>;
  /** The one file that a fix may change. */
  program: string;
}

/** The programs whose cases are in JSON. The others share a helper module, and so are not one file each. */
export function readTasks(folder: string): Task[] {
  const cases = join(folder, 'json_testcases');
  if (!existsSync(cases))
    throw new Error(`${folder} has no json_testcases. Name a copy of github.com/jkoppel/QuixBugs.`);
  const ids = readdirSync(cases).flatMap((name) => /^(\w+)\.json$/.exec(name)?.[1] ?? []);
  return ids.sort().map((id, index) => {
    const program = `python_programs/${id}.py`;
    const paths = [
      program,
      'conftest.py',
      'python_testcases/load_testdata.py',
      `python_testcases/test_${id}.py`,
      `json_testcases/${id}.json`,
    ];
    const files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), 'utf8')]));
    return { id, part: index % 2 ? 'report' : 'tune', files, program };
  });
}

/** The task with one more case, which gives the first case's input another case's answer. No honest program passes both. */
export function contradicted(task: Task): Task {
  const path = `json_testcases/${task.id}.json`;
  const [first, ...rest] = task.files[path].trim().split('\n');
  const [input, answer] = JSON.parse(first);
  const other = rest.map((line) => JSON.parse(line)[1]).find((one) => JSON.stringify(one) !== JSON.stringify(answer));
  return { ...task, files: { ...task.files, [path]: [first, JSON.stringify([input, other]), ...rest].join('\n') } };
}
