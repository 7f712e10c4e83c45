import type { IncomingMessage } from 'node:http';
import { type Call, connect } from './connect';

const MAX_REDIRECTS = 10;

/** Asks for a public file, and follows redirects. The headers go to every host on the way, so none may hold a key. */
export async function fetchFile(url: string, call: Call, redirects = 0): Promise<IncomingMessage> {
  const response = await connect(url, call);
  const { statusCode = 0, headers } = response;
  // A large file's size and checksum are on the hub's redirect: the storage behind it has tags of its own.
  const isAnswered = call.method === 'HEAD' && headers['x-linked-size'];
  if (statusCode < 300 || statusCode >= 400 || !headers.location || isAnswered) return response;
  response.destroy();
  if (redirects >= MAX_REDIRECTS) throw new Error('too many redirects');
  return fetchFile(new URL(headers.location, url).href, call, redirects + 1);
}
