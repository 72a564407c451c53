import { safeCallIn } from '../../calls/engine.ts';
import { impossibleCode } from '../../orders/delivery/lookup.ts';
import { previewOrder } from '../../orders/delivery/preview.ts';
import { newestFull } from '../../orders/merge.ts';
import { newestInsertedBy, pageOfOrders } from '../../orders/queries.ts';
import { inEnglish } from '../../platform/message.ts';
import { redisProblem } from '../../platform/redis.ts';
import { plus } from '../../platform/time.ts';
import type { Order as ErpOrder } from '../../ports/connector.ts';
import type { Lookup } from '../../ports/erp.ts';
import { type Check, fail, ok, orNothing, takesConnections, warn } from './check.ts';

// Other processes may be calling the ERP, and only Redis knows how often.
const NO_LIMIT = 'was not tried, because ERP_RATE_LIMIT cannot be kept without Redis';

export const erpChecks: Record<string, Check> = {
  ERP({ systems: { erp } }) {
    if (!erp) return warn('ERP_URL is unset, so orders wait in the queue');
    return erp.url ? takesConnections(erp.url) : ok('its connector loads');
  },

  async 'ERP lookup'(probes) {
    const { settings, systems, db } = probes;
    if (!systems.erp) return undefined;
    const { limit, lookUp: find } = systems.erp;
    if (!find) {
      return warn(
        'ERP_LOOKUP_URL is unset, or the connector has no lookUp, so every lost answer needs a person and no order is read back',
      );
    }
    if (await redisProblem(probes.redis)) return warn(NO_LIMIT);
    const lookUp = (code: string): Promise<Lookup> => find(safeCallIn(probes, limit), code);

    const absent = await lookUp(impossibleCode());
    if (absent.kind === 'no-answer') return fail(absent.words);
    if (absent.kind === 'found')
      return fail('finds an order that does not exist, so no order would ever be sent');

    const known = await orNothing(
      newestInsertedBy(db, plus(new Date(), -settings.timings.inserts.grace), 'any'),
    );
    if (!known) return ok('does not find an unknown order; there is no delivered one to try yet');
    return (await lookUp(known.key)).kind === 'found'
      ? ok(`finds order ${known.key}, and not an unknown one`)
      : fail(`does not find order ${known.key}, which the ERP took; check ERP_LOOKUP_URL or the connector`);
  },

  /** Runs a mapping or a connector as a preview does, which for a connector includes its login. */
  async 'ERP request'(probes) {
    const { erp } = probes.systems;
    if (!erp?.readsOriginal) return undefined;
    if (await redisProblem(probes.redis)) return warn(NO_LIMIT);
    const recent = await orNothing(pageOfOrders(probes.db, { limit: 50 }));
    const order = recent?.items.find(({ facts }) => facts && newestFull(facts));
    if (!order) {
      const prepared = await erp.prepare(safeCallIn(probes, erp.limit), sampleOrder(), { preview: true });
      if (prepared.kind === 'failed') return fail(prepared.words);
      if (prepared.kind === 'ready') return ok('was tried on a made-up order');
      return warn(
        `was tried only as far as refusing a made-up order: ${inEnglish(prepared.words)}. Run this again once a poll has brought real ones`,
      );
    }

    const preview = await previewOrder(probes, order);
    if (preview.outcome === 'failed') return fail(preview.words);
    if (preview.outcome === 'rejected')
      return warn(`order ${order.code} would be refused: ${inEnglish(preview.words)}`);
    return preview.warnings.length > 0
      ? warn(`for order ${order.code}: ${preview.warnings.join(' ')}`)
      : ok(`can be made for order ${order.code}; nothing was sent`);
  },
};

function sampleOrder(): ErpOrder {
  const unknown = { tradeName: null, stateRegistration: null, phone: null, email: null, address: null };
  return {
    code: impossibleCode(),
    createdAt: new Date().toISOString(),
    totalCents: 100,
    customer: { name: 'Vigia doctor', taxId: '00000000191', ...unknown },
    installer: null,
    items: [{ sku: 'VIGIA-DOCTOR', name: 'Vigia doctor', quantity: 1, unitCents: 100, totalCents: 100 }],
    freight: null,
    payment: null,
    pied: null,
  };
}
