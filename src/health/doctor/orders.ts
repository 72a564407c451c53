import { callPied } from '../../orders/intake/call-pied.ts';
import { writeTogether } from '../../platform/db/rows.ts';
import type { Listing } from '../../ports/order-source.ts';
import { type Check, directCall, type Finding, fail, ok, orNothing, warn } from './check.ts';
import { checkPostgres } from './stores.ts';

function findingOf(listing: Listing): Finding {
  if (listing.kind === 'page') return ok(`lists ${listing.total} recently changed orders`);
  return (listing.kind === 'throttled' ? warn : fail)(listing.reason);
}

export const orderChecks: Record<string, Check> = {
  'PIED webhook': ({ settings }) =>
    settings.pied.webhookSecrets.length > 0
      ? ok('has a secret')
      : warn('PIED_WEBHOOK_SECRET is unset, so every webhook is refused'),

  async 'PIED API'(probes) {
    const { api } = probes.systems.orderSource;
    if (!api) return warn('PIED_API_TOKEN is unset, so there is no poll and no fetch');
    const query = { page: 1, limit: 1, filter: { changedSince: new Date() } };
    if ((await orNothing(checkPostgres(probes)))?.status !== 'ok')
      return findingOf(await api.list(directCall(probes, api.timeout), query));

    const call = await callPied(probes, api, { purpose: 'fetch' }, query);
    if ('postponedUntil' in call) {
      return warn(
        `was not tried, because PIED_API_BUDGET or a 429 from PIED allows no call until ${call.postponedUntil.toISOString()}`,
      );
    }
    await writeTogether(probes.db, call.charge());
    return findingOf(call.listing);
  },

  Rescue: ({ settings: { gate } }) =>
    gate.floor
      ? ok(`from ${gate.floor.toISOString()}`)
      : warn('PIED_GATE_PRIMEIRA_CAPTURA_DESDE is unset, so an order paid at first sight needs a person'),
};
