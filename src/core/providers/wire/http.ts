import type { IncomingMessage } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { jsonOf } from '../../base/json';
import { diagnoseFailure } from '../../diagnosis/diagnose';
import { EndlessReply, ProviderFault } from '../provider';
import { type Call, causeOf, connect } from './connect';
import type { Endpoint } from './endpoint';

const MAX_REPLY_BYTES = 128 * 2 ** 20;
export const MAX_ERROR_CHARS = 64_000;

/** Makes one request. Anything but a 2xx is a `ProviderFault`. */
export async function request(url: string, call: Call): Promise<IncomingMessage> {
  const response = await connect(url, call);
  const status = response.statusCode ?? 0;
  if (status < 300) return response;
  const body = await readError(response);
  call.signal.throwIfAborted();
  if (status < 400) {
    const message = `The server redirects to ${response.headers.location}. Correct the provider's base URL.`;
    throw new ProviderFault({ kind: 'bad-request' }, message, status);
  }
  const diagnosis = diagnoseFailure({ status, headers: headersOf(response), body });
  throw new ProviderFault(diagnosis, body.trim() || `HTTP ${status} ${response.statusMessage}`, status);
}

export async function requestJson(url: string, call: Call): Promise<unknown> {
  const body = await readText(readBody(await request(url, call), call.signal));
  const value = jsonOf(body);
  if (value === undefined) throw faultInReply(body.slice(0, MAX_ERROR_CHARS));
  return value;
}

/** The body as it arrives. A connection that breaks is a `ProviderFault`. */
export async function* readBody(response: IncomingMessage, signal: AbortSignal): AsyncGenerator<Buffer, void> {
  let size = 0;
  try {
    for await (const chunk of response as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MAX_REPLY_BYTES) break;
      yield chunk;
    }
  } catch (error) {
    signal.throwIfAborted();
    throw new ProviderFault({ kind: 'transient' }, `The connection broke in mid-reply: ${causeOf(error)}`);
  }
  if (size > MAX_REPLY_BYTES) throw new EndlessReply();
}

/** An error that came with status 200. The request was accepted, so one that says nothing more is worth a resend. */
export function faultInReply(body: string): ProviderFault {
  const diagnosis = diagnoseFailure({ body });
  return new ProviderFault(diagnosis.kind === 'unknown' ? { ...diagnosis, kind: 'transient' } : diagnosis, body);
}

/** The fault in a reply that begins as JSON or a web page, where a stream of events was asked for. */
export function notAStream(start: string): ProviderFault | undefined {
  if (!/^\s*[<{[]/.test(start)) return undefined;
  const body = start.slice(0, MAX_ERROR_CHARS);
  if (!/"(choices|candidates|content|output)"\s*:\s*\[\s*\{/.test(body)) return faultInReply(body);
  return new ProviderFault({ kind: 'unknown' }, 'The server sent a whole answer where a stream was asked for.');
}

interface StreamEvent {
  type?: string;
  object?: string;
  error?: unknown;
  response?: { error?: unknown };
  choices?: { error?: unknown }[];
}

/** Each vendor has its own place in a stream's event for an error. */
export function throwIfError(event: StreamEvent): void {
  const error = event.error ?? event.response?.error ?? event.choices?.[0]?.error;
  if (error) throw faultInReply(JSON.stringify({ error }));
  if (event.type === 'error' || event.object === 'error') throw faultInReply(JSON.stringify(event));
  const [code, said] = Object.entries(event).find(([key]) => key.endsWith('Exception')) ?? [];
  if (code) throw faultInReply(JSON.stringify({ error: { code, ...(said as object) } }));
}

export const headersOf = ({ headers }: IncomingMessage): Record<string, string> =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)]));

/** The key as a bearer token, and the user's own headers. */
export const bearerHeaders = ({ key, headers }: Endpoint): Record<string, string> => ({
  ...(key && { authorization: `Bearer ${key}` }),
  ...headers,
});

/** The status has told of the failure already, so a body that breaks off counts as far as it came. */
async function readError(response: IncomingMessage): Promise<string> {
  let body = '';
  try {
    for await (const text of response.setEncoding('utf8') as AsyncIterable<string>) {
      body += text;
      if (body.length > MAX_ERROR_CHARS) break;
    }
  } catch {
    return body;
  }
  return body.slice(0, MAX_ERROR_CHARS);
}
