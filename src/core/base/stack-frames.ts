const PYTHON_LIBRARY = String.raw`(?:<frozen [\w.]+>|[^\n"]{0,300}[\\/](?:(?:site|dist)-packages|lib[\\/]python3\.\d+)[\\/][^\n":]{1,200})`;
const SOURCE_LINES = String.raw`(?: {4}.*\n){0,4}`;

/** One frame in the runtime or an installed package, as Node, pytest and Python print it. */
const FRAME = [
  String.raw`^ {2,40}(?=\S).{0,300}(?:\bnode:|node_modules[\\/])\S{1,200}:\d+:\d+\)?\r?\n`,
  String.raw`^${PYTHON_LIBRARY}:\d+: in .*\n${SOURCE_LINES}`,
  String.raw`^ {2}File "${PYTHON_LIBRARY}", line \d+.*\n${SOURCE_LINES}`,
].join('|');

/** Output for a model. Of each stretch of a stack trace outside the project, only the way in and the way out are kept. */
export function foldLibraryFrames(output: string): string {
  return output.replace(new RegExp(`(?:${FRAME})+`, 'gm'), (stretch) => {
    const frames = stretch.match(new RegExp(FRAME, 'gm')) ?? [];
    return frames.length > 3
      ? `${frames[0]}    (${frames.length - 2} more frames in libraries)\n${frames.at(-1)}`
      : stretch;
  });
}
