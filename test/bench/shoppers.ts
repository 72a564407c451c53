import { randomUUID } from 'node:crypto';
import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { SHOP_TOKEN } from '../../sandbox/world.ts';
import { paymentBody } from '../support/client.ts';

const keptAlive = new Agent({ keepAlive: true, maxFreeSockets: 2000 });

/** Never fails: a request that gets no answer in 30 seconds, as from Heroku's router, has the status 0. */
export function post(port, path, { headers, body, onNewConnection }) {
  const sentAt = performance.now();
  const agent = onNewConnection ? false : keptAlive;
  return new Promise((resolve) => {
    function end(status, answer) {
      const endedAt = performance.now();
      resolve({ status, isConfirmed: answer.includes('"state":"confirmed"'), endedAt, ms: endedAt - sentAt });
    }
    const fail = () => end(0, '');
    request({ host: '127.0.0.1', port, path, method: 'POST', headers, agent, timeout: 30_000 })
      .on(
        'response',
        (response) => void text(response).then((answer) => end(response.statusCode, answer), fail),
      )
      .on('timeout', function () {
        this.destroy();
      })
      .on('error', fail)
      .end(JSON.stringify(body));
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
