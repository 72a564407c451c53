import { type Check, directCall, fail, ok, warn } from './check.ts';

export const orderChecks: Record<string, Check> = {
  'PIED webhook': ({ settings }) =>
    settings.pied.webhookSecrets.length > 0
      ? ok('has a secret')
      : warn('PIED_WEBHOOK_SECRET is unset, so every webhook is refused'),

  async 'PIED API'(probes) {
    const { api } = probes.systems.orderSource;
    if (!api) return warn('PIED_API_TOKEN is unset, so there is no poll and no fetch');
    const query = { page: 1, limit: 1, filter: { changedSince: new Date() } };
    const listing = await api.list(directCall(probes, api.timeout), query);
    if (listing.kind === 'page') return ok(`lists ${listing.total} recently changed orders`);
    return (listing.kind === 'throttled' ? warn : fail)(listing.reason);
  },

  Rescue: ({ settings: { gate } }) =>
    gate.floor
      ? ok(`from ${gate.floor.toISOString()}`)
      : warn('PIED_GATE_PRIMEIRA_CAPTURA_DESDE is unset, so an order paid at first sight needs a person'),
};
