import { once } from 'node:events';
import { connect } from 'node:net';
import { product, sampleOrder } from '../../sandbox/pied/orders.ts';

const PLACEHOLDER = '999999999';

/** Makes whole HTTP requests of 4 KB each by filling in a template, so that the sender takes little of the machine. */
export function webhookMaker(status) {
  const products = Array.from({ length: 20 }, (_, line) =>
    product(`SKU-${1000 + line * 37}`, `Peça ${line * 7919}`, line + 1, 100 + line),
  );
  const data = {
    ...sampleOrder(PLACEHOLDER, new Date()),
    products,
    lastUpdate: '@time',
    finalValue: '@value',
    payment: { type: 'pix', status },
    notes: '',
  };
  const template = JSON.stringify({ event: 'order.updated', data });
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
