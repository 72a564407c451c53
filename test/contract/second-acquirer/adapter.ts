import { z } from 'zod';
import { failureOf } from '../../../src/calls/http.ts';
import { readJsonAs } from '../../../src/calls/json.ts';
import { baseUrl, token } from '../../../src/platform/config/formats.ts';

const STATES = { paid: 'charged', failed: 'denied', returned: 'voided' };

const charge = z
  .object({ id: z.string(), reference: z.string(), cents: z.int(), state: z.string() })
  .transform(({ id, reference, cents, state }) => ({
    id,
    requestId: reference,
    amountCents: cents,
    tid: null,
    status: STATES[state] ?? 'unfinished',
    isCancelling: false,
    words: state,
  }));

/** The whole adapter, with its own settings. It shows that an acquirer needs no change outside its folder. */
export function secondAcquirer({ read }) {
  const { SECOND_URL: url, SECOND_KEY: key } = read('payments', {
    SECOND_URL: { format: baseUrl, required: true, meaning: 'Where its calls go.' },
    SECOND_KEY: { format: token, required: true, meaning: 'Its bearer token.' },
  });
  const post = (path, body) => ({
    method: 'POST',
    url: url + path,
    headers: { authorization: `Bearer ${key}` },
    body: JSON.stringify(body),
  });

  async function search(call, reference) {
    const outcome = await call(post('/charges/search', { reference }));
    return outcome.status === 200
      ? readJsonAs(z.array(charge), outcome.text)
      : { ok: false, problem: failureOf(outcome) };
  }

  const limit = { name: 'second', timeout: 2000, perSecond: 50 };
  return {
    id: 'second',
    name: 'Second',
    url,
    queryAdvice: 'check SECOND_URL and SECOND_KEY',
    limits: { sale: limit, void: limit, query: limit },
    concurrency: 10,
    voidGap: 100,
    queryMemory: Infinity,
    saleRequest: ({ requestId, amountCents }, card) =>
      post('/charges', { reference: requestId, cents: amountCents, source: card.token ?? card.paymentToken }),
    readSale(outcome) {
      const words = failureOf(outcome);
      if (outcome.kind !== 'answered') return { kind: outcome.kind, words };
      if (outcome.status === 401) return { kind: 'turned-away', words };
      const read = [200, 402].includes(outcome.status) && readJsonAs(charge, outcome.text);
      return read.ok
        ? { kind: 'sale', sale: read.value, words: read.value.words }
        : { kind: 'unknown', words };
    },
    voidRequest: (id) => post('/refunds', { charge: id }),
    readVoid: (outcome) => ({
      kind: outcome.status >= 500 ? 'unknown' : outcome.kind,
      words: failureOf(outcome),
    }),
    async hasSale(call, requestId) {
      const found = await search(call, requestId);
      return found.ok ? { ok: true, value: found.value.length > 0 } : found;
    },
    async findSales(call, requestId) {
      const found = await search(call, requestId);
      return found.ok ? { sales: found.value } : { sales: [], failure: found.problem };
    },
  };
}
