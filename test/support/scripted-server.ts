import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/** One reply of a scripted model. A string is a plain answer. */
export type Turn =
  | string
  | {
      text?: string;
      /** Tool calls; arguments given as a string are sent as they are. */
      tools?: [name: string, input: object | string][];
      finish?: string;
      /** Ends the stream after its first piece: by dropping the connection, or never. */
      cut?: 'reset' | 'stall';
      status?: number;
      error?: object;
      headers?: Record<string, string>;
      delayMs?: number;
    };

export interface SeenRequest {
  number: number;
  raw: string;
  body: { model: string; temperature?: number; tools?: unknown[]; messages: { role: string; content: string }[] };
}

export const faults = {
  quota: { status: 429, error: { message: 'This account has used up its quota.', code: 'insufficient_quota' } },
  badKey: { status: 401, error: { message: 'That key is not valid.', code: 'invalid_api_key' } },
  outage: { status: 503, error: { message: 'The service is down for now.', type: 'server_error' } },
};

/** Plays `turns` in order, then says that it is done. */
export const inOrder =
  (...turns: Turn[]) =>
  ({ number }: SeenRequest): Turn =>
    turns[number - 1] ?? 'Done.';

/** An OpenAI-compatible server on loopback that answers as `script` says and keeps every request. */
export async function startScriptedServer(script: (request: SeenRequest) => Turn | Promise<Turn>) {
  const requests: SeenRequest[] = [];
  const server = createServer(async (request, response) => {
    if (request.method === 'GET') return sendJson(response, 200, { data: [{ id: 'scripted' }] });
    const raw = await readText(request).catch(() => '');
    if (!raw) return;
    const seen = { number: requests.length + 1, raw, body: JSON.parse(raw) };
    requests.push(seen);
    const played = await script(seen);
    const turn = typeof played === 'string' ? { text: played } : played;
    if (turn.delayMs) await sleep(turn.delayMs, undefined, { ref: false });
    if (turn.status) return sendJson(response, turn.status, { error: turn.error }, turn.headers);
    stream(response, turn, seen.number);
  });
  await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
  server.unref();
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    requests,
    /** The entry for `providers` in the settings. */
    provider: { type: 'openai-compatible' as const, baseUrl },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

function sendJson(response: ServerResponse, status: number, body: object, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

function stream(response: ServerResponse, turn: Exclude<Turn, string>, number: number) {
  const send = (choice: object, usage?: object) =>
    response.write(`data: ${JSON.stringify({ id: `reply-${number}`, choices: [{ index: 0, ...choice }], usage })}\n\n`);
  const calls = turn.tools?.map(([name, input], index) => ({
    index,
    id: `call-${number}-${index}`,
    type: 'function',
    function: { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) },
  }));
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send({ delta: { role: 'assistant', content: turn.text, tool_calls: calls } });
  if (turn.cut === 'reset') response.socket?.destroySoon();
  if (turn.cut) return;
  const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
  send({ delta: {}, finish_reason: turn.finish ?? (calls ? 'tool_calls' : 'stop') }, usage);
  response.end('data: [DONE]\n\n');
}
