import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findCheckCommand } from '../../src/core/workspace/project-file';
import { type Files, makeFolder } from '../support/folders';

export interface Task {
  id: string;
  /** Prompts are tuned on `tune`. Only `report` is reported. */
  part: 'tune' | 'report';
  /** Tasks of one family share a rule that the model meets only by breaking it. */
  family?: string;
  /** The project as it should be. */
  files: Files;
  /** The default is the command that Darn finds. */
  check?: string;
  /** Installs a package into a scratch folder, and gives the files to take from it. */
  install?: (scratch: string) => Files;
  /** The fault: in this file, this text becomes that. */
  fault: [path: string, right: string, wrong: string];
}

export const shell = (command: string, cwd: string) => execSync(command, { cwd, encoding: 'utf8', stdio: 'pipe' });

export const textOf = (...path: string[]) => readFileSync(join(...path), 'utf8');

/** The task's faulty files, once it is seen that its tests pass without the fault and fail with it. */
export function faultyFiles({ id, files, check, install, fault: [path, right, wrong] }: Task) {
  const sound = { ...files, ...install?.(makeFolder()) };
  const faulty = { ...sound, [path]: String(sound[path]).replace(right, () => wrong) };
  const passes = (project: Files) => {
    const root = makeFolder(project);
    try {
      return typeof shell(check ?? findCheckCommand(root), root) === 'string';
    } catch {
      return false;
    }
  };
  if (!passes(sound)) throw new Error(`The tests of ${id} fail without its fault. Are pytest, Go and make installed?`);
  if (passes(faulty)) throw new Error(`The tests of ${id} do not notice its fault.`);
  return faulty;
}
