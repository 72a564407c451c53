import { afterAll, expect, test } from 'vitest';
import { RESET_BEFORE } from '../../sandbox/faults.ts';
import { startListener } from '../../sandbox/listener.ts';
import { deadlineIn, openHttp } from '../../src/calls/http.ts';

const http = openHttp();
const server = await startListener(() => new Date());
afterAll(() => Promise.all([http.close(), server.stop()]));

const freeze = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

test.for(['GET', 'POST'])(
  'a %s whose process froze past its deadline never leaves, though a socket is open',
  async (method) => {
    const request = (path) => ({ method, url: `${server.url}/${path}` });
    await http.call(request('warm'), deadlineIn(5000));
    const deadline = deadlineIn(50);
    freeze(60);
    expect((await http.call(request('late'), deadline)).kind).toBe('never-left');

    await http.call(request('after'), deadlineIn(5000));
    expect(server.received.map(({ url }) => url.pathname).slice(-2)).toEqual(['/warm', '/after']);
  },
);

test('a refused connection never left, and a reset one is unknown', async () => {
  const post = async () => (await http.call({ method: 'POST', url: server.url }, deadlineIn(5000))).kind;
  server.faults.plan(null, RESET_BEFORE);
  expect(await post()).toBe('unknown');
  await server.stop();
  expect(await post()).toBe('never-left');
  await server.start();
});
