import { randomInt } from 'node:crypto';
import { type Lookup, lookupRequest, readLookup } from '../../adapters/erp/client.ts';
import { changedSince, listOrders } from '../../adapters/pied/client.ts';
import { newestInsertedBy } from '../../orders/queries.ts';
import { deadlineIn } from '../../platform/outbound.ts';
import { plus, within } from '../../platform/time.ts';
import { type Check, fail, ok, PATIENCE, takesConnections, warn } from './check.ts';

export const orderChecks: Record<string, Check> = {
  'PIED webhook': ({ settings }) =>
    settings.pied.webhookSecrets.length > 0
      ? ok('has a secret')
      : warn('PIED_WEBHOOK_SECRET is unset, so every webhook is refused'),

  async 'PIED API'(probes) {
    if (!probes.settings.pied.token) return warn('PIED_API_TOKEN is unset, so there is no poll and no fetch');
    const listing = await listOrders(probes, { page: 1, limit: 1, filter: changedSince(new Date()) });
    if (listing.kind === 'page') return ok(`lists ${listing.total} recently changed orders`);
    return (listing.kind === 'throttled' ? warn : fail)(listing.reason);
  },

  Rescue: ({ settings: { gate } }) =>
    gate.floor
      ? ok(`from ${gate.floor.toISOString()}`)
      : warn('PIED_GATE_PRIMEIRA_CAPTURA_DESDE is unset, so an order paid at first sight needs a person'),

  ERP: ({ settings: { erp } }) =>
    erp.url ? takesConnections(erp.url) : warn('ERP_URL is unset, so orders wait in the queue'),

  async 'ERP lookup'({ settings: { erp, grace }, db, http }) {
    const { lookupUrl } = erp;
    if (!lookupUrl) return warn('ERP_LOOKUP_URL is unset, so every lost answer needs a person');
    const lookUp = async (code: string): Promise<Lookup> =>
      readLookup(await http.call(lookupRequest(erp, lookupUrl, code), deadlineIn(erp.timeout)));

    const absent = await lookUp(String(randomInt(990_000_000, 1e9)));
    if (absent.kind === 'no-answer') return fail(absent.words);
    if (absent.kind === 'found')
      return fail('finds an order that does not exist, so no order would ever be sent');

    const known = await within(PATIENCE, newestInsertedBy(db, plus(new Date(), -grace))).catch(
      () => undefined,
    );
    if (!known) return ok('answers 404 for an unknown order; there is no delivered one to try yet');
    return (await lookUp(known.key)).kind === 'found'
      ? ok(`finds order ${known.key}, and not an unknown one`)
      : fail(`does not find order ${known.key}, which the ERP took; check ERP_LOOKUP_URL`);
  },
};
