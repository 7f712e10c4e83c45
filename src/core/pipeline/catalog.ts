import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { isSurfaceError, SurfaceError } from '../base/errors';
import { invalid } from '../base/invalid';
import { packagePath } from '../base/paths';
import { SetUpError } from '../base/set-up-error';
import { quote } from '../base/shape';
import { didYouMean, errnoOf } from '../base/text';
import { invalidFile, locate, readUserFile, type Problem } from '../base/user-file';
import { parsePipeline } from './parse';
import type { Pipeline } from './pipeline';

export interface PipelineEntry {
  /** The file's name without its extension. */
  id: string;
  name: string;
  description?: string;
  path: string;
  builtIn: boolean;
  /** Absent if there are problems. */
  pipeline?: Pipeline;
  problems: Problem[];
}

type PipelineFile = Pick<PipelineEntry, 'id' | 'path' | 'builtIn'>;

const EXTENSION = /\.(?:ya?ml|json)$/i;

/** The workspace's pipelines, broken ones included, then the built-in ones that they do not hide. */
export function listPipelines(workspace: string | undefined): PipelineEntry[] {
  return pipelineFiles(workspace).map(readEntry);
}

/** Finds a pipeline by its path, its file's name or its `name`, in that order. */
export function loadPipeline(
  workspace: string | undefined,
  nameOrPath: string,
): { pipeline: Pipeline; path: string; builtIn: boolean } {
  const direct = resolve(workspace ?? '', nameOrPath);
  const path = EXTENSION.test(nameOrPath) && existsSync(direct) ? direct : find(workspace, nameOrPath, direct);
  const { pipeline, problems } = parseFile(path);
  if (!pipeline) throw invalidFile(path, problems);
  return { pipeline, path, builtIn: dirname(path) === packagePath('media', 'pipelines') };
}

/** Whether a name means this pipeline: its file's name, with or without the extension, or its `name`. */
export function goesBy({ id, path, name = id }: PipelineFile & { name?: string }, wanted: string): boolean {
  return [id, basename(path), name].map(folded).includes(folded(wanted));
}

function find(workspace: string | undefined, wanted: string, direct: string): string {
  const files = pipelineFiles(workspace);
  const byFile = files.filter((file) => goesBy(file, wanted));
  const entries = byFile.length > 0 ? [] : files.map(readEntry);
  const matches = [...byFile, ...entries.filter((entry) => goesBy(entry, wanted))];
  const [first, second] = matches.filter(({ builtIn }) => builtIn === matches[0]?.builtIn);
  if (first && !second) return first.path;
  if (first && second) {
    throw invalid(
      `${quote(wanted)} could be ${first.path} or ${second.path}.`,
      'Give the path, or rename one of them.',
    );
  }
  if (/[./\\]/.test(wanted) && existsSync(direct)) {
    throw new SurfaceError('unsupported_format', `${direct} is not a .yaml, .yml or .json file.`, {
      hint: 'Write the pipeline as YAML or JSON.',
    });
  }
  const suggestion = didYouMean(
    stem(wanted),
    entries.flatMap(({ id, name }) => [id, name]),
  );
  const ids = entries.slice(0, 20).map(({ id }) => id);
  throw new SetUpError('not_found', `There is no pipeline ${quote(wanted)}.${suggestion}`, {
    about: 'pipelines',
    hint: `Give the path of a pipeline file, or the name of one in .darn/pipelines${ids.length > 0 ? `: ${ids.join(', ')}` : ''}.`,
  });
}

function pipelineFiles(workspace: string | undefined): PipelineFile[] {
  const own = workspace === undefined ? [] : filesIn(join(workspace, '.darn', 'pipelines'), false);
  const hidden = new Set(own.map(({ id }) => folded(id)));
  return [...own, ...filesIn(packagePath('media', 'pipelines'), true).filter(({ id }) => !hidden.has(id))];
}

function filesIn(folder: string, builtIn: boolean): PipelineFile[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.isDirectory() && !entry.name.startsWith('.') && EXTENSION.test(entry.name))
      .map(({ name }) => ({ id: stem(name), path: join(folder, name), builtIn }))
      .sort((a, b) => a.id.localeCompare(b.id, 'en'));
  } catch (error) {
    if (errnoOf(error) === 'ENOENT' || errnoOf(error) === 'ENOTDIR') return [];
    throw new SurfaceError('validation_error', `${folder} cannot be read (${errnoOf(error)}).`, {
      hint: 'Check its permissions.',
      cause: error,
    });
  }
}

function readEntry(file: PipelineFile): PipelineEntry {
  try {
    const { pipeline, problems } = parseFile(file.path);
    return { ...file, name: pipeline?.name ?? file.id, description: pipeline?.description, pipeline, problems };
  } catch (error) {
    if (!isSurfaceError(error)) throw error;
    return {
      ...file,
      name: file.id,
      problems: locate('', [{ start: 0, end: 1, message: `${error.message} ${error.hint}` }]),
    };
  }
}

function parseFile(path: string): ReturnType<typeof parsePipeline> {
  const text = readUserFile(path);
  if (text === undefined)
    throw new SurfaceError('not_found', `${path} is gone.`, { hint: 'If it is a link, check its target.' });
  return parsePipeline(text, basename(path, extname(path)));
}

function stem(name: string): string {
  return name.replace(EXTENSION, '');
}

/** macOS may store an accented name in another Unicode form than the one typed. */
function folded(name: string): string {
  return name.normalize().toLowerCase();
}
