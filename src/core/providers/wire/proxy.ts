import type { Agent } from 'node:http';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';
import { remembered } from '../../base/maps';

export interface Proxy {
  agent: Agent;
  /** Without its password. */
  host: string;
  /** Left to itself, the agent checks the certificate of a server that is named by its IP address against `localhost`. */
  checkServerIdentity: (name: string, certificate: PeerCertificate) => Error | undefined;
}

const agents = new Map<string, Agent>();

/** The proxy that the environment names for `url`, if any. */
export function proxyFor(url: string): Proxy | undefined {
  const found = getProxyForUrl(url);
  if (!found) return undefined;
  // For a bare `host:port` the library assumes the target's scheme. Other tools assume http.
  const proxy = Object.values(process.env).includes(found) ? found : found.replace(/^https:/, 'http:');
  // A SOCKS proxy in ALL_PROXY is meant for programs that speak it.
  if (!/^https?:/i.test(proxy)) return undefined;
  if (!URL.canParse(proxy)) throw new Error('HTTPS_PROXY or HTTP_PROXY is not a valid address');
  const isTunnel = /^https:/i.test(url);
  const agent = remembered(agents, `${isTunnel} ${proxy}`, () =>
    isTunnel ? new HttpsProxyAgent(proxy, { keepAlive: true }) : new HttpProxyAgent(proxy),
  );
  const server = new URL(url).hostname.replace(/^\[|\]$/g, '');
  return {
    agent,
    host: new URL(proxy).host,
    checkServerIdentity: (_, certificate) => checkServerIdentity(server, certificate),
  };
}
