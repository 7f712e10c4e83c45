import { createHash } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { SurfaceError } from '../../base/errors';
import { messageOf } from '../../base/text';
import { type Deadline, sleep, withDeadline } from '../../base/time';
import { fetchFile } from '../wire/fetch-file';
import { NotServed } from './models';

export interface InstallProgress {
  stage: string;
  doneBytes?: number;
  totalBytes?: number;
}

export interface InstallControl {
  signal: AbortSignal;
  onProgress: (progress: InstallProgress) => void;
}

export interface RemoteFile {
  name: string;
  url: string;
  size: number;
  /** SHA-256 for a large file, the Git blob's SHA-1 for a small one. */
  digest: string;
}

const STALL_MS = 60_000;
const TRIES_WITHOUT_PROGRESS = 3;
const REPORT_EVERY_MS = 100;
/** Sizes and ranges must count the file's own bytes. */
const UNCOMPRESSED = { 'accept-encoding': 'identity' };

/** Asks the hub for a file's size and checksum. */
export async function findOnHub(repository: string, name: string, signal: AbortSignal): Promise<RemoteFile> {
  const hub = (process.env.HF_ENDPOINT?.trim() || 'https://huggingface.co').replace(/\/$/, '');
  const url = `${hub}/${repository}/resolve/main/${name}`;
  try {
    const response = await withDeadline(STALL_MS, signal, ({ signal }) =>
      fetchFile(url, { method: 'HEAD', headers: UNCOMPRESSED, signal }),
    );
    const { statusCode = 0, headers } = response.destroy();
    if (statusCode >= 400) throw refused(repository, statusCode);
    const digest = /\b[\da-f]{40}([\da-f]{24})?\b/.exec(String(headers['x-linked-etag'] ?? headers.etag))?.[0];
    const size = Number(headers['x-linked-size'] ?? headers['content-length']);
    if (!digest || !size) throw new Error('the server gave no size and checksum for it');
    return { name, url, size, digest };
  } catch (error) {
    throw error instanceof SurfaceError ? error : unreachable(repository, error);
  }
}

/** Fetches and verifies files, carrying on from what an earlier try left in `folder`. */
export async function download(
  files: RemoteFile[],
  folder: string,
  { signal, onProgress, stage }: InstallControl & { stage: string },
): Promise<void> {
  const totalBytes = files.reduce((sum, { size }) => sum + size, 0);
  let before = 0;
  let reportedAt = 0;
  for (const file of files) {
    // Named by checksum, so that pieces of two versions of a file are never joined.
    const part = join(folder, `${file.digest}.part`);
    await rename(join(folder, file.name), part).catch(() => undefined);
    await complete(file, part, signal, (bytes) => {
      if (bytes < file.size && Date.now() - reportedAt < REPORT_EVERY_MS) return;
      reportedAt = Date.now();
      onProgress({ stage, doneBytes: before + bytes, totalBytes });
    });
    before += file.size;
    if (before === totalBytes) onProgress({ stage: 'Verifying the download' });
    if ((await digestOf(part, file, signal)) !== file.digest) {
      await rm(part);
      throw new SurfaceError('dependency_missing', `The download of ${file.name} does not match its checksum.`, {
        hint: 'It was deleted. Try again; if it recurs, check your proxy or HF_ENDPOINT.',
        retryable: true,
      });
    }
    await rename(part, join(folder, file.name));
  }
}

async function complete(
  file: RemoteFile,
  part: string,
  signal: AbortSignal,
  report: (n: number) => void,
): Promise<void> {
  const sizeNow = (): number => statSync(part, { throwIfNoEntry: false })?.size ?? 0;
  for (let failures = 0, best = sizeNow(); sizeNow() < file.size; best = Math.max(best, sizeNow())) {
    const appended = withDeadline(STALL_MS, signal, (deadline) => append(file, part, sizeNow(), deadline, report));
    const error = await appended.catch((cause: unknown) => cause);
    signal.throwIfAborted();
    // A refusal, or the disk's own error, will not pass by itself.
    if (error instanceof SurfaceError || (error instanceof Error && 'syscall' in error)) throw error;
    if (sizeNow() > best) failures = 0;
    else if (++failures < TRIES_WITHOUT_PROGRESS) await sleep(failures * 500, signal);
    else throw unreachable(file.name, error ?? 'the server sends only part of it');
  }
}

async function append(
  file: RemoteFile,
  part: string,
  from: number,
  deadline: Deadline,
  report: (bytes: number) => void,
): Promise<void> {
  const headers = { ...UNCOMPRESSED, ...(from > 0 && { range: `bytes=${from}-` }) };
  const response = await fetchFile(file.url, { headers, signal: deadline.signal });
  const { statusCode = 0 } = response;
  if (statusCode !== 200 && statusCode !== 206) {
    response.destroy();
    throw statusCode >= 500 || statusCode === 429 ? new Error(`HTTP ${statusCode}`) : refused(file.name, statusCode);
  }
  let size = statusCode === 206 ? from : 0;
  const handle = await open(part, size > 0 ? 'a' : 'w');
  try {
    for await (const chunk of response as AsyncIterable<Buffer>) {
      await handle.appendFile(chunk);
      deadline.restart(STALL_MS);
      size += chunk.length;
      if (size > file.size) break;
      report(size);
    }
  } finally {
    await handle.close();
  }
}

async function digestOf(path: string, { digest, size }: RemoteFile, signal: AbortSignal): Promise<string> {
  const hash = digest.length === 40 ? createHash('sha1').update(`blob ${size}\0`) : createHash('sha256');
  for await (const chunk of createReadStream(path, { signal, highWaterMark: 2 ** 20 })) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

const refused = (what: string, status: number): SurfaceError =>
  new NotServed('dependency_missing', `The model hub did not serve ${what} (HTTP ${status}).`, {
    hint: 'Choose another local model, set HF_ENDPOINT to a mirror that has this one, or name a .gguf file as local/<full path>.',
    retryable: status >= 500 || status === 429,
  });

function unreachable(what: string, error: unknown): SurfaceError {
  const cause = messageOf((error as Error).cause ?? error) || messageOf(error);
  return new SurfaceError('dependency_missing', `Could not download ${what}: ${cause}`, {
    hint: 'Check the connection to huggingface.co, or set HF_ENDPOINT to a mirror. Trying again carries on where it stopped.',
    retryable: true,
    cause: error,
  });
}
