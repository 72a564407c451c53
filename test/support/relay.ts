import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** Stands for the name under which a hosted store is reached: a TCP relay on loopback whose target can change. */
export async function startTcpRelay(storeUrl) {
  let target = storeUrl;
  const pairs = new Set();
  const server = createServer({ noDelay: true }, (client) => {
    const pair = [client, connect({ host: '127.0.0.1', port: Number(new URL(target).port), noDelay: true })];
    pairs.add(pair);
    for (const [from, to] of [pair, pair.toReversed()]) {
      from.pipe(to, { end: false });
      from
        .on('error', () => {})
        .on('close', () => {
          // A silent connection is not even closed.
          if (from !== client && pair.isSilent) return;
          to.destroySoon();
          pairs.delete(pair);
        });
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: Object.assign(new URL(storeUrl), { port: server.address().port }).href,
    /** New connections go there. Open ones stay where they are. */
    pointTo(url) {
      target = url;
    },
    /** Open connections carry nothing more, and neither end is told. */
    silence() {
      for (const pair of pairs) {
        pair.isSilent = true;
        for (const socket of pair) socket.unpipe().resume();
      }
    },
    async stop() {
      const closed = once(server.close(), 'close');
      for (const socket of [...pairs].flat()) socket.destroy();
      await closed;
    },
  };
}
