import { join } from 'node:path';
import { checkShape, fields, filledText, listOf } from '../base/shape';
import { invalidFile, readUserFile } from '../base/user-file';
import { readYaml } from '../base/yaml-source';
import { detectCheck } from './detect-check';
import { namesIn } from './files/names';

/** The commands that a project is checked and set up with. */
export interface Project {
  /** The stages of its check, in order. */
  check?: string[];
  /** Present only if its file names one. */
  setup?: string;
}

/** What `.darn/project.yaml` says in any root, with the check detected where it names none. Throws if the file is wrong. */
export function projectOf(root: string): Project {
  const { check, setup } = readProjectFile(root);
  const detected = check ? undefined : detectCheck(root);
  return { check: detected ? [detected] : check?.map((command) => command.trim()), setup: setup?.trim() };
}

/** The project's check as one line, to show or to edit. */
export function findCheckCommand(root: string): string | undefined {
  const stages = projectOf(root).check?.map((stage) => stage.replace(/\s*\n\s*/g, '; '));
  return stages?.map((stage) => (stages.length > 1 && /[;|&]/.test(stage) ? `(${stage})` : stage)).join(' && ');
}

function readProjectFile(root: string): Project {
  const file = namesIn(join(root, '.darn')).find((name) => /^project\.ya?ml$/i.test(name));
  if (!file) return {};
  const path = join(root, '.darn', file);
  const text = readUserFile(path) ?? '';
  const check = listOf(filledText).refine((stages) => stages.length > 0, 'must not be empty');
  const schema = fields(
    { check: check.optional(), setup: filledText.optional() },
    { test: 'Use "check".', install: 'Use "setup".' },
  );
  const { data, problems } = readYaml(text, { check: (value) => checkShape(schema, value ?? {}) });
  if (!data) throw invalidFile(path, problems);
  return data;
}
