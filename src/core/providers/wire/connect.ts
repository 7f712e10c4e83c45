// Node's `http` rather than `fetch`: it has no 300 s limits of its own to undercut Darn's timers, it costs less for each
// call, and it follows no redirect, which could carry a key to another host.
import http, { type IncomingMessage } from 'node:http';
import { errnoOf, messageOf } from '../../base/text';
import { type Advice, ProviderFault } from '../provider';
import { isLoopback } from './endpoint';
import type { Proxy } from './proxy';

const CONNECT_TIMEOUT_MS = 10_000;
const RESET_CODES = new Set(['ECONNRESET', 'EPIPE', 'ECONNABORTED']);
const UNTRUSTED_CODES = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|CERT_UNTRUSTED/;

const UNTRUSTED: Advice = {
  reason: 'its certificate is not trusted',
  nextStep: "If your company inspects traffic, set NODE_EXTRA_CA_CERTS to its certificate's PEM file, then resume.",
};

/** Servers that close a connection which they said they would keep, as llama.cpp does after each stream. */
const closingOrigins = new Set<string>();

export interface Call {
  headers: Record<string, string>;
  /** With one the request is a POST. */
  body?: string;
  method?: 'GET' | 'HEAD';
  signal: AbortSignal;
}

/** Sends a request, through the user's proxy if there is one. To get no response is a `ProviderFault`. */
export async function connect(url: string, call: Call): Promise<IncomingMessage> {
  let proxy: Proxy | undefined;
  try {
    // Few people list their own machine in NO_PROXY, and a company's proxy cannot reach a server that runs on it.
    if (isLoopback(url)) {
      return await send(url, call).catch(async (error: unknown) => {
        if (errnoOf(error) === 'ECONNREFUSED') proxy = await proxyFor(url);
        if (!proxy) throw error;
        return send(url, call, proxy);
      });
    }
    proxy = await proxyFor(url);
    return await send(url, call, proxy);
  } catch (error) {
    call.signal.throwIfAborted();
    throw noAnswer(url, error, proxy?.host);
  }
}

/** The proxy libraries are read only where there is a proxy. */
async function proxyFor(url: string): Promise<Proxy | undefined> {
  const isSet = ['https_proxy', 'http_proxy', 'all_proxy'].some(
    (name) => process.env[name] || process.env[name.toUpperCase()],
  );
  return isSet ? (await import('./proxy')).proxyFor(url) : undefined;
}

/** A host with several addresses fails with an error that has a code and no message. */
export function causeOf(error: unknown): string {
  const message = messageOf(error);
  const code = errnoOf(error) ?? '';
  return message.includes(code) ? message : `${message} ${code}`.trim();
}

function noAnswer(url: string, error: unknown, proxy: string | undefined): ProviderFault {
  const code = errnoOf(error) ?? '';
  const message = `No answer from ${new URL(url).host}${proxy ? ` through the proxy ${proxy}` : ''}: ${causeOf(error)}`;
  if (RESET_CODES.has(code)) return new ProviderFault({ kind: 'transient' }, message);
  const viaProxy =
    proxy === undefined
      ? undefined
      : {
          reason: `it cannot be reached through the proxy ${proxy}`,
          nextStep: "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY, and the proxy's password, then resume.",
        };
  const advice = UNTRUSTED_CODES.test(code) ? UNTRUSTED : viaProxy;
  return new ProviderFault({ kind: 'unreachable' }, message, undefined, advice);
}

async function send(
  url: string,
  { headers, body, method = 'GET', signal }: Call,
  proxy?: Proxy,
): Promise<IncomingMessage> {
  const target = new URL(url);
  const { origin, protocol } = target;
  const { request } = protocol === 'https:' ? (await import('node:https')).default : http;
  signal.throwIfAborted();
  const closes = closingOrigins.has(origin);
  let timer: NodeJS.Timeout | undefined;
  return new Promise<IncomingMessage>((resolve, reject) => {
    const options = {
      method: body === undefined ? method : 'POST',
      headers: {
        'content-type': 'application/json',
        'user-agent': 'darn',
        ...(closes && { connection: 'close' }),
        ...headers,
      },
      ...(proxy ? { agent: proxy.agent, checkServerIdentity: proxy.checkServerIdentity } : closes && { agent: false }),
    };
    const outgoing = request(target, options, (response) => {
      if (response.headers.server === 'llama.cpp') closingOrigins.add(origin);
      if (proxy && response.statusCode === 407) fail('the proxy answered 407');
      else resolve(response);
    });
    // A request that has no socket yet tells of its end only once it gets one.
    const fail = (cause: string): void => {
      reject(new Error(cause));
      outgoing.destroy();
    };
    const startClock = (): void => void (timer ??= setTimeout(() => fail('connect ETIMEDOUT'), CONNECT_TIMEOUT_MS));
    if (proxy) startClock();
    // Node's own `signal` option costs more than the rest of a request.
    const abort = (): void => fail('aborted');
    signal.addEventListener('abort', abort);
    outgoing.on('close', () => signal.removeEventListener('abort', abort));
    // Otherwise the proxy's refusal would pass for the provider's.
    outgoing.on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
      if (statusCode !== 200) fail(`the proxy answered ${statusCode}`);
    });
    outgoing.on('error', (error) => {
      if (outgoing.reusedSocket && !signal.aborted) closingOrigins.add(origin);
      reject(error);
    });
    outgoing.on('socket', (socket) => {
      if (!socket.connecting) return clearTimeout(timer);
      startClock();
      socket.once('connect', () => clearTimeout(timer));
    });
    outgoing.end(body);
  }).finally(() => clearTimeout(timer));
}
