import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, extname, join, relative } from 'node:path';
import {
  errnoOf,
  invalid,
  isSurfaceError,
  listPipelines,
  loadPipeline,
  loadSettings,
  oneLine,
  orProblem,
  plural,
  starterText,
  SurfaceError,
  toErrorEnvelope,
} from '../../core';
import type { Outcome } from '../outcome';
import { paint, paintStatus, table } from '../style';

export function init(given: string | undefined, { from }: { from?: string }): Outcome {
  const source = from === undefined ? undefined : loadPipeline(process.cwd(), from).path;
  const name = given?.replace(/\.(ya?ml|json)$/i, '') ?? (source ? basename(source, extname(source)) : 'change');
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,99}$/u.test(name)) {
    throw invalid(`"${oneLine(name)}" cannot be the name of a pipeline's file.`, 'Use letters, digits and hyphens.');
  }
  const twin = listPipelines(process.cwd()).find(
    ({ id, builtIn }) => !builtIn && id.toLowerCase() === name.toLowerCase(),
  );
  const path = twin ? relative('.', twin.path) : join('.darn', 'pipelines', `${name}.yaml`);
  const text = source ? readFileSync(source) : starterText(name);
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: 'wx' });
  } catch (error) {
    if (twin)
      throw new SurfaceError('output_exists', `${path} exists already.`, {
        hint: 'Give another name: darn init <name>.',
      });
    throw new SurfaceError('path_not_allowed', `${path} cannot be written (${errnoOf(error)}).`, {
      hint: 'Check that .darn/pipelines can be a folder that you may write to.',
    });
  }
  return { result: { name, path }, lines: [`Wrote ${path}. Read it, then: darn run ${name}`] };
}

export function list(): Outcome {
  const pipelines = listPipelines(process.cwd()).map(({ pipeline, ...entry }) => ({
    ...entry,
    inputs: pipeline?.inputs,
  }));
  const rows = pipelines.map(({ id, name, description, builtIn, problems }) => [
    id,
    paint('dim', builtIn ? 'built in' : 'workspace'),
    problems.length > 0
      ? paint('red', `${plural(problems.length, 'problem')}: see darn validate`)
      : oneLine(description ?? name),
  ]);
  return { result: { pipelines }, lines: table(rows) };
}

/** Checks the configuration, and the named pipelines or else all of the workspace's. */
export function validate(named: string[]): Outcome {
  const own = (): string[] =>
    listPipelines(process.cwd()).flatMap(({ path, builtIn }) => (builtIn ? [] : [relative('.', path)]));
  const verdicts = (named.length > 0 ? named : own()).map((name) => {
    const loaded = orProblem(() => loadPipeline(process.cwd(), name));
    return { name, problem: isSurfaceError(loaded) && loaded };
  });
  const problems = [orProblem(loadSettings), ...verdicts.map(({ problem }) => problem)].filter(isSurfaceError);
  const message = problems.map((problem) => problem.message).join('\n');
  const lines = table(verdicts.map(({ name, problem }) => [paintStatus(problem ? 'failed' : 'ok'), name]));
  return {
    result: { pipelines: verdicts.map(({ name, problem }) => ({ name, valid: !problem })) },
    lines: lines.length > 0 ? lines : ['There is no pipeline in .darn/pipelines. `darn init` writes one.'],
    error: problems[0] && { ...toErrorEnvelope(problems[0]).error, message },
  };
}
