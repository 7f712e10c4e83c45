import { isBinary } from '../files/disk';
import type { Blobs } from './blobs';
import { hasBytes, isFolder, isLinkVersion, isSameVersion, type Version } from './changes';

/** Matching lines takes more than linear time, so a longer stretch between the first and last change is a conflict. */
const MAX_MERGED_LINES = 20_000;

type Maybe = Version | undefined;

/** `ours` and `theirs` both began as `base`. Gives the version with both changes, whose bytes it puts in `blobs`. */
export async function mergeVersions(
  base: Maybe,
  ours: Maybe,
  theirs: Maybe,
  blobs: Blobs,
): Promise<Maybe | 'conflict'> {
  if (isSameVersion(theirs, base)) return ours;
  if (isSameVersion(theirs, ours) || isSameVersion(ours, base) || (isFolder(ours) && isFolder(theirs))) return theirs;
  // A folder that was to go and has been changed simply stays.
  if (isFolder(base) && (!ours || !theirs)) return theirs;
  if (!base || !ours || !theirs) return 'conflict';
  const sides = [base, ours, theirs];
  if (sides.some((side) => !hasBytes(side.hash) || isLinkVersion(side))) return 'conflict';
  const mode = ours.mode === base.mode ? theirs.mode : ours.mode;
  if (ours.hash === base.hash || ours.hash === theirs.hash) return { hash: theirs.hash, mode };
  if (theirs.hash === base.hash) return { hash: ours.hash, mode };
  const bytes = await mergeText(blobs.get(base.hash), blobs.get(ours.hash), blobs.get(theirs.hash));
  return bytes ? { hash: blobs.put(bytes), mode } : 'conflict';
}

/** Line by line, and byte for byte whatever the encoding. */
async function mergeText(...files: [base: Buffer, ours: Buffer, theirs: Buffer]): Promise<Buffer | undefined> {
  if (files.some(isBinary)) return undefined;
  const sides = files.map((bytes) => bytes.toString('latin1').split(/(?<=\n)/));
  const [base = []] = sides;
  const shortest = Math.min(...sides.map(({ length }) => length));
  let head = 0;
  let tail = 0;
  while (head < shortest && sides.every((lines) => lines[head] === base[head])) head++;
  while (head + tail < shortest && sides.every((lines) => lines.at(-1 - tail) === base.at(-1 - tail))) tail++;
  const [old = [], ours = [], theirs = []] = sides.map((lines) => lines.slice(head, lines.length - tail));
  if (Math.max(old.length, ours.length, theirs.length) > MAX_MERGED_LINES) return undefined;

  const { diff3Merge } = await import('node-diff3');
  const regions = diff3Merge(ours, old, theirs, { excludeFalseConflicts: true });
  if (regions.some(({ conflict }) => conflict)) return undefined;
  const lines = [...base.slice(0, head), ...regions.flatMap(({ ok = [] }) => ok), ...base.slice(base.length - tail)];
  return Buffer.from(lines.join(''), 'latin1');
}
