import { randomUUID } from 'node:crypto';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { SHOP_TOKEN } from '../../sandbox/world.ts';
import { paymentBody } from '../support/client.ts';

// Plain sockets, since Node's HTTP client would take a tenth of the machine in a flood.

const idle = new Map();

function isWhole(answer) {
  const bodyAt = answer.indexOf('\r\n\r\n') + 4;
  return bodyAt >= 4 && answer.length - bodyAt >= Number(/content-length: (\d+)/i.exec(answer)?.[1] ?? 0);
}

/** Never fails: a request that gets no answer in 30 seconds, as from Heroku's router, has the status 0. */
export function post(port, path, { headers, body, onNewConnection }) {
  const [sentAt, json] = [performance.now(), JSON.stringify(body)];
  if (!idle.has(port)) idle.set(port, []);
  const kept = onNewConnection ? undefined : idle.get(port).pop();
  const socket = kept?.writable
    ? kept
    : connect({ host: '127.0.0.1', port, noDelay: true }).on('error', () => {});
  const lines = Object.entries({ ...headers, host: 'vigia', 'content-length': Buffer.byteLength(json) });
  socket.write(
    `POST ${path} HTTP/1.1\r\n${lines.map((line) => `${line.join(': ')}\r\n`).join('')}\r\n${json}`,
  );

  return new Promise((resolve) => {
    let answer = '';
    const timer = setTimeout(() => socket.destroy(), 30_000);
    function read(chunk) {
      answer += chunk.toString('latin1');
      if (isWhole(answer)) end();
    }
    function end() {
      clearTimeout(timer);
      socket.off('data', read).off('close', end);
      if (onNewConnection) socket.destroy();
      else idle.get(port).push(socket);
      const [endedAt, status] = [performance.now(), isWhole(answer) ? Number(answer.slice(9, 12)) : 0];
      resolve({ status, isConfirmed: answer.includes('"state":"confirmed"'), endedAt, ms: endedAt - sentAt });
    }
    socket.on('data', read).on('close', end);
  });
}

/** One checkout, which waits for its outcome. */
export function checkOut(port, { token = 'approved', onNewConnection, ...fields } = {}) {
  const headers = {
    authorization: `Bearer ${SHOP_TOKEN}`,
    'content-type': 'application/json',
    'idempotency-key': randomUUID(),
    prefer: 'wait=25',
  };
  return post(port, '/v1/payments', { headers, body: paymentBody(token, fields), onNewConnection });
}

/** Starts each at its time, however the others fare. Gives the promises of their results. */
export async function atRate(perSecond, seconds, start) {
  const [began, started] = [performance.now(), []];
  for (let index = 0; index < perSecond * seconds; index++) {
    const wait = began + (1000 * index) / perSecond - performance.now();
    if (wait > 0) await sleep(wait);
    started.push(start(index));
  }
  return started;
}

/** Keeps that many going. They begin spread over a second, or they would go round in one wave. */
export async function keepGoing(atOnce, seconds, start) {
  const [endAt, results] = [performance.now() + 1000 * seconds, []];
  async function lane(_, index) {
    await sleep((1000 * index) / atOnce);
    while (performance.now() < endAt) results.push(await start());
  }
  await Promise.all(Array.from({ length: atOnce }, lane));
  return results;
}
