import { isPlaceholder } from '../../platform/tax-id.ts';
import { withoutStraySpace } from '../../platform/text.ts';
import type { Order as ErpOrder, Party } from '../../ports/connector.ts';
import type { Content } from '../../ports/observation.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { findEvent } from '../inbox/queries.ts';
import { knownContent } from '../known-content.ts';
import { type Facts, newestFull } from '../merge.ts';
import type { StoredOrder } from '../order.ts';

/** Gives the newest full order with PIED's own fields, or null if the inbox no longer has it. */
export type ReadOriginal = (facts: Facts) => Promise<ErpOrder['pied']>;

export function originalsIn({ db, systems }: Pick<Runtime, 'db' | 'systems'>): ReadOriginal {
  return async (facts) => {
    const full = systems.erp?.readsOriginal && newestFull(facts);
    const event = full && (await findEvent(db, full.eventId));
    return event && event.body.length > 0 ? systems.orderSource.originalOf(event) : null;
  };
}

/** An order as a mapping or a connector gets it. */
export function erpOrderOf({ code, baseline }: StoredOrder, facts: Facts, pied: ErpOrder['pied']): ErpOrder {
  const { totalCents, customer, installer, items, freight, payment } = tidied(knownContent(facts, baseline));
  const createdAt = facts.orderCreated === null ? null : new Date(facts.orderCreated).toISOString();
  const parties = { customer: withoutPlaceholder(customer), installer: withoutPlaceholder(installer) };
  return { code, totalCents, createdAt, ...parties, items, freight, payment, pied };
}

/** An ERP may refuse a tab or a line break in a name, and finds no product by a code that has one. */
function tidied(content: Content): Content {
  return JSON.parse(JSON.stringify(content), (_, value: unknown) =>
    typeof value === 'string' ? withoutStraySpace(value) || null : value,
  ) as Content;
}

/** An ERP finds a customer by the tax number, so all who share a placeholder would be billed as one. */
function withoutPlaceholder(party: Party | null): Party | null {
  return party?.taxId && isPlaceholder(party.taxId) ? { ...party, taxId: null } : party;
}
