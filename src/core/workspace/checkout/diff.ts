import { clipMiddle, plural } from '../../base/text';
import type { Blobs } from './blobs';
import { type FileChange, LINK_MODE, netChanges } from './changes';
import { isBinary } from '../files/disk';
import { isSecretPath } from '../../base/secret-files';
import { mask, toText } from '../files/mask';

const MAX_FILE_CHARS = 20_000;
const MAX_CHARS = 60_000;
const MAX_CHANGED_LINES = 2000;

/** The net effect of `changes` as a unified diff, with secrets redacted. */
export async function diffOf(blobs: Blobs, changes: readonly FileChange[]): Promise<string> {
  const { createTwoFilesPatch, FILE_HEADERS_ONLY } = await import('diff');
  const net = netChanges(changes);
  let diff = '';
  let spent = 0;
  for (const [index, change] of net.entries()) {
    const { path, before, after } = change;
    if (spent > MAX_CHARS) return `${diff}[… ${plural(net.length - index, 'more changed file')} …]\n`;
    const from = before ? `a/${path}` : '/dev/null';
    const to = after ? `b/${path}` : '/dev/null';
    const old = bytesOf(blobs, before);
    const now = bytesOf(blobs, after);
    if (isSecretPath(path)) {
      diff += `The secret file ${path} differs\n`;
      continue;
    }
    // Redacted first, because a hunk may show a key's lines without the header that gives them away.
    const patch =
      !old || !now || isBinary(old) || isBinary(now)
        ? `Binary files ${from} and ${to} differ\n`
        : createTwoFilesPatch(from, to, toText(mask(old).view), toText(mask(now).view), undefined, undefined, {
            context: 3,
            maxEditLength: before && after ? MAX_CHANGED_LINES : Infinity,
            headerOptions: FILE_HEADERS_ONLY,
          });
    diff += modeLine(change);
    diff += clipMiddle(patch ?? `--- ${from}\n+++ ${to}\n[… too many changed lines to show …]\n`, MAX_FILE_CHARS);
    spent += Math.min(patch?.length ?? Infinity, MAX_FILE_CHARS);
  }
  return diff;
}

function modeLine({ path, mode, afterMode }: FileChange): string {
  const name = (bits: number): string => (bits === LINK_MODE ? 'a link' : bits.toString(8));
  if (afterMode === LINK_MODE && mode === undefined) return `${path} is a link\n`;
  const differs = mode !== undefined && afterMode !== undefined && mode !== afterMode;
  return differs ? `mode of ${path}: ${name(mode)} → ${name(afterMode)}\n` : '';
}

/** Nothing if they were not kept, or have been damaged since. */
function bytesOf(blobs: Blobs, hash: string | null): Buffer | undefined {
  return hash === null ? Buffer.alloc(0) : blobs.find(hash);
}
