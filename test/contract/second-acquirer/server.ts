import { createFaults } from '../../../sandbox/faults.ts';
import { replying, serve } from '../../../sandbox/server.ts';

/**
 * An invented acquirer, unlike Cielo wherever it can be: one host, a bearer key, 402 for a denial, a search
 * by POST that gives whole charges, and an empty list for "not found".
 */
export async function startSecondAcquirer() {
  const charges = [];
  const [saleFaults, queryFaults] = [createFaults(), createFaults()];

  function charge({ reference, cents, source }) {
    const made = {
      id: `ch_${charges.length + 1}`,
      reference,
      cents,
      state: source === 'denied' ? 'failed' : 'paid',
    };
    charges.push(made);
    return { status: made.state === 'paid' ? 200 : 402, body: made };
  }

  function refund({ charge: id }) {
    const found = charges.find((candidate) => candidate.id === id && candidate.state === 'paid');
    if (found) found.state = 'returned';
    return { status: found ? 202 : 409 };
  }

  const server = await serve(({ url, headers, body }) => {
    if (headers.authorization !== 'Bearer second-key') return replying(401);
    const json = JSON.parse(body);
    const search = () => ({
      status: 200,
      body: charges.filter(({ reference }) => reference === json.reference),
    });
    return {
      '/charges': () => ({ act: () => charge(json), fault: saleFaults.take(json.source) }),
      '/charges/search': () => ({ act: search, fault: queryFaults.take(json.reference) }),
      '/refunds': () => ({ act: () => refund(json) }),
    }[url.pathname]();
  });
  return {
    ...server,
    charges,
    saleFaults,
    queryFaults,
    settings: { SECOND_URL: server.url, SECOND_KEY: 'second-key' },
  };
}
