import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Fault } from './faults.ts';

export interface Call {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: string;
}

/** Text and bytes go as they are, and anything else as JSON. */
export interface Reply {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}

/** What a request does and answers, and what goes wrong around that. */
export interface Handling {
  act: () => Reply;
  fault?: Fault | undefined;
}

export interface Server {
  url: string;
  /** Drops every connection and refuses new ones. */
  stop: () => Promise<void>;
  /** Listens again, on the same port. */
  start: () => Promise<void>;
}

/** Keeps a request waiting: for some milliseconds, or until a promise settles. */
export type Wait = (until: number | Promise<unknown>, call: Call) => Promise<unknown>;

const waitInRealTime: Wait = (until) =>
  typeof until === 'number' ? sleep(until, undefined, { ref: false }) : until;

/** A simulated system's HTTP server, on loopback. */
export async function serve(handle: (call: Call) => Handling, wait = waitInRealTime): Promise<Server> {
  const server = createServer((request, response) => {
    respond(handle, wait, request, response).catch((error: unknown) =>
      send(response, { status: 500, body: String(error) }),
    );
  });
  let port = 0;

  async function start(): Promise<void> {
    if (server.listening) return;
    await once(server.listen(port, '127.0.0.1'), 'listening');
    ({ port } = server.address() as AddressInfo);
  }

  async function stop(): Promise<void> {
    if (!server.listening) return;
    const closed = once(server.close(), 'close');
    server.closeAllConnections();
    await closed;
  }

  await start();
  return { url: `http://127.0.0.1:${port}`, start, stop };
}

export function replying(status: number, body?: unknown): Handling {
  return { act: () => ({ status, body }) };
}

async function respond(
  handle: (call: Call) => Handling,
  wait: Wait,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { method = '', url = '', headers } = request;
  const call = { method, url: new URL(url, 'http://127.0.0.1'), headers, body: await text(request) };
  const { act, fault = {} } = handle(call);
  if (fault.before) await wait(fault.before, call);
  const honest = !fault.answer || fault.takesEffect ? act() : undefined;
  if (fault.after) await wait(fault.after, call);

  if (fault.answer === 'reset') request.socket.resetAndDestroy();
  else if (fault.answer === 'nothing') await wait(new Promise(() => {}), call);
  else send(response, fault.answer ?? (honest as Reply));
}

function send(response: ServerResponse, { status, body = '', headers }: Reply): void {
  const raw = typeof body === 'string' || Buffer.isBuffer(body);
  response.writeHead(status, { ...(!raw && { 'content-type': 'application/json' }), ...headers });
  response.end(raw ? body : JSON.stringify(body));
}
