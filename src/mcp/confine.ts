import { resolve } from 'node:path';
import {
  below,
  followLinks,
  goesBy,
  isSecretPath,
  listPipelines,
  type PipelineEntry,
  quote,
  SurfaceError,
} from '../core';

/** The built-in pipelines, and those of the workspace that are not links out of it. */
export function confinedPipelines(workspace: string): PipelineEntry[] {
  return listPipelines(workspace).filter(({ builtIn, path }) => builtIn || isInside(workspace, path));
}

/** Refuses a name or a path that leads out of the workspace, whether or not anything is there. */
export function assertConfined(workspace: string, pipeline: string): void {
  const isLinkOut = (entry: PipelineEntry): boolean =>
    !entry.builtIn && goesBy(entry, pipeline) && !isInside(workspace, entry.path);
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
  const isBelow = (path: string | undefined): boolean => {
    const inside = path && below(workspace, path);
    return inside !== undefined && !isSecretPath(inside);
  };
  return isBelow(absolute) && isBelow(followLinks(absolute));
}
