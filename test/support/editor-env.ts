import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { makeFolder } from './folders';

/** An environment in which the editor finds nothing of the user's: no keys, history or lessons, and no Ollama. */
export async function isolatedEnv() {
  const nothing = createServer((_request, response) => response.writeHead(404).end()).listen(0, '127.0.0.1');
  await once(nothing.unref(), 'listening');
  const origin = `http://127.0.0.1:${(nothing.address() as AddressInfo).port}`;
  const keys = Object.keys(process.env).filter((name) => /_API_KEY$|^ELECTRON_RUN_AS_NODE$/.test(name));
  return {
    ...Object.fromEntries(keys.map((name) => [name, undefined])),
    DARN_HOME: makeFolder(),
    BUFF_MEMORY_DIR: makeFolder(),
    // As when it is started from a terminal, the editor then takes no PATH and no keys from the user's login shell.
    VSCODE_CLI: '1',
    OLLAMA_HOST: origin,
    HF_ENDPOINT: origin,
    // With a made-up key in the environment, the list of models would ask the real provider.
    GOOGLE_GEMINI_BASE_URL: origin,
  };
}
