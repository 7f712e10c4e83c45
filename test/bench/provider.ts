import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };

/** An OpenAI-compatible server that always gives one answer, streamed or whole, and refuses calls beyond its slots. */
export async function startProvider({ slots = Infinity, delayMs = 0 } = {}) {
  const seen = { first: '', busy: 0 };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    seen.first ||= body;
    if (seen.busy >= slots) return response.writeHead(429).end('{"error":{"message":"Too many concurrent requests."}}');
    seen.busy++;
    if (delayMs) await sleep(delayMs);
    seen.busy--;
    const message = { role: 'assistant', content: `A note on ${body.length} bytes, number ${Math.random()}.` };
    const reply = (part) => JSON.stringify({ id: 'x', choices: [{ index: 0, ...part, finish_reason: 'stop' }], usage });
    if (!JSON.parse(body).stream) return response.setHeader('content-type', 'application/json').end(reply({ message }));
    response
      .setHeader('content-type', 'text/event-stream')
      .end(`data: ${reply({ delta: message })}\n\ndata: [DONE]\n\n`);
  });
  await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
  server.unref();
  return { seen, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1` };
}
