import { statSync } from 'node:fs';
import { Interrupted } from '../../../base/failure';
import { entriesOf } from '../../files/disk';
import { isSecretPath } from '../../../base/secret-files';
import { isNeverSource } from '../../search/ignore-rules';

/** Each is a mount of its own. */
const MAX_SECRETS = 1000;
const REMEMBERED_TREES = 32;
/** A folder that changed this lately could change again under the same time. */
const CLOCK_TICK_MS = 2000;

interface Listing {
  stamp?: number;
  secrets: string[];
  folders: string[];
}

const trees = new Map<string, Map<string, Listing>>();

/** A tree's secret files and folders, ignored ones too, but for installed packages. Only changed folders are read again. */
export function secretsBelow(root: string): string[] {
  const known = trees.get(root);
  const listings = new Map<string, Listing>();
  const queue = [root];
  const secrets: string[] = [];
  for (const folder of queue) {
    const old = known?.get(folder);
    const stamp = stampOf(folder);
    const listing = old && stamp !== undefined && old.stamp === stamp ? old : list(root, folder, stamp);
    listings.set(folder, listing);
    for (const path of listing.folders) queue.push(path);
    for (const path of listing.secrets) secrets.push(path);
  }
  trees.delete(root);
  trees.set(root, listings);
  for (const oldest of [...trees.keys()].slice(0, -REMEMBERED_TREES)) trees.delete(oldest);
  if (secrets.length <= MAX_SECRETS) return secrets;
  const message = `The workspace holds over ${MAX_SECRETS} secret files, which is more than the sandbox can hide.`;
  throw new Interrupted('validation_error', message, { hint: 'Move them out, or work in a smaller folder.' });
}

function list(root: string, folder: string, stamp: number | undefined): Listing {
  const listing: Listing = { stamp, secrets: [], folders: [] };
  for (const entry of entriesOf(folder)) {
    const path = `${folder}/${entry.name}`;
    // A virtual environment is often named .env.
    if (entry.isDirectory() && (entry.name === '.git' || isNeverSource(path, entry.name, true))) continue;
    if (isSecretPath(path.slice(root.length + 1))) listing.secrets.push(path);
    else if (entry.isDirectory()) listing.folders.push(path);
  }
  return listing;
}

function stampOf(folder: string): number | undefined {
  try {
    const { ctimeMs } = statSync(folder);
    return Date.now() - ctimeMs > CLOCK_TICK_MS ? ctimeMs : undefined;
  } catch {
    return undefined;
  }
}
