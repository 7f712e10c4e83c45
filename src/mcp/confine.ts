import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { SurfaceError } from '../core/errors';
import { listPipelines, type PipelineEntry } from '../core/pipeline/catalog';
import { quote } from '../core/shape';
import { isSecretPath } from '../core/workspace/guard';

/** The built-in pipelines, and those of the workspace that are not links out of it. */
export function confinedPipelines(workspace: string): PipelineEntry[] {
  return listPipelines(workspace).filter(({ builtIn, path }) => builtIn || isInside(workspace, path));
}

/** Refuses a name or a path that leads out of the workspace, whether or not anything is there. */
export function assertConfined(workspace: string, pipeline: string): void {
  const folded = (name: string): string => name.normalize().toLowerCase();
  const isLinkOut = ({ id, name, path, builtIn }: PipelineEntry): boolean =>
    !builtIn && [id, name, basename(path)].map(folded).includes(folded(pipeline)) && !isInside(workspace, path);
  if (isInside(workspace, resolve(workspace, pipeline)) && !listPipelines(workspace).some(isLinkOut)) return;
  throw new SurfaceError(
    'path_not_allowed',
    `The pipeline ${quote(pipeline)} is outside the workspace, or is a secret file.`,
    {
      hint: 'Give an id from list_pipelines, or the path of a file inside the workspace.',
    },
  );
}

/** The path as typed is judged first: on Windows, merely looking at another machine's share signs in to it. */
function isInside(workspace: string, absolute: string): boolean {
  const isBelow = (path: string): boolean => {
    const below = relative(workspace, path);
    const parts = below.split(sep);
    return parts[0] !== '..' && !isAbsolute(below) && !isSecretPath(parts.join('/'));
  };
  return isBelow(absolute) && isBelow(followLinks(absolute));
}

function followLinks(path: string): string {
  return existsSync(path) || dirname(path) === path
    ? realpathSync.native(path)
    : join(followLinks(dirname(path)), basename(path));
}
