import { hash } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { sampleOrder, thin } from '../../sandbox/pied/orders.ts';

const PLACEHOLDER = '999999999';

/**
 * Makes whole HTTP requests of 4 KB each by filling in a template, so that the sender takes little of the
 * machine. An unpaid order is thin, as PIED's webhooks are. A paid one is full, so that it needs no fetch.
 */
export function webhookMaker(status) {
  const order = {
    ...sampleOrder(PLACEHOLDER, new Date()),
    lastUpdate: '@time',
    // An unpaid order's total shows its version. A paid one's must fit its items, or it would wait for a person.
    ...(status !== 'received' && { finalValue: '@value' }),
    payment: { type: 'pix', status },
  };
  const event = {
    event: 'order.updated',
    data: { ...(status === 'received' ? order : thin(order)), tags: [] },
  };
  // Fields that nobody reads make up the size, and do not compress away.
  const tagOf = (index) => ({ id: hash('md5', `id ${index}`), name: hash('md5', `name ${index}`) });
  while (Buffer.byteLength(JSON.stringify(event)) < 3950) event.data.tags.push(tagOf(event.data.tags.length));
  const template = JSON.stringify(event);
  const began = Date.now() - 60_000;
  return (code, version) => {
    const filled = template
      .replaceAll(PLACEHOLDER, code)
      .replace('@time', new Date(began + version).toISOString())
      .replace('"@value"', version);
    const body = filled + ' '.repeat(4096 - Buffer.byteLength(filled));
    return `POST /webhooks/pied HTTP/1.1\r\nHost: vigia\r\nAuthorization: Bearer sandbox\r\nContent-Type: application/json\r\nContent-Length: 4096\r\n\r\n${body}`;
  };
}

/** Sends what `next` gives, one request at a time on each connection, until it gives nothing. */
export async function sendWebhooks(port, connections, next) {
  async function lane() {
    const socket = connect({ port, host: '127.0.0.1', noDelay: true });
    for (let request = await next(); request; request = await next()) {
      socket.write(request);
      const [answer] = await once(socket, 'data');
      if (!answer.includes('HTTP/1.1 200')) throw new Error(`A webhook was refused: ${answer}`);
    }
    socket.destroy();
  }
  await Promise.all(Array.from({ length: connections }, lane));
}
