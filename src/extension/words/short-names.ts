/** For each path, the shortest ending that no other has: its name, and as many folders as tell it apart. */
export function shortNames(paths: readonly string[]): Map<string, string> {
  const names = new Map<string, string>();
  let left = [...new Set(paths)].map((path) => ({ path, parts: path.split(/[/\\]/) }));
  for (let depth = 1; left.length > 0; depth++) {
    const endings = left.map(({ parts }) => parts.slice(-depth).join('/'));
    const counts = new Map<string, number>();
    for (const ending of endings) counts.set(ending, (counts.get(ending) ?? 0) + 1);
    left = left.filter(({ path, parts }, index) => {
      const ending = endings[index] ?? path;
      names.set(path, ending);
      return counts.get(ending) !== 1 && parts.length > depth;
    });
  }
  return names;
}
