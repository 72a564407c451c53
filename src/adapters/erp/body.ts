import type { Content } from '../../core/observation.ts';
import type { Settings } from '../../platform/settings.ts';
import { excerpt } from '../../platform/text.ts';
import type { Read } from '../json.ts';

export interface ErpOrder {
  code: string;
  orderCreated: number | null;
  content: Content;
}

/** The JSON text to send: the body of docs/erp-contract.md, reshaped by the mapping if there is one. */
export async function erpBody({ mapping }: Settings['erp'], order: ErpOrder): Promise<Read<string>> {
  const { totalCents, customer, installer, items, freight, payment } = order.content;
  const createdAt = order.orderCreated === null ? null : new Date(order.orderCreated).toISOString();
  const body = JSON.stringify({
    code: order.code,
    totalCents,
    createdAt,
    customer,
    installer,
    items,
    freight,
    payment,
  });
  if (!mapping) return { ok: true, value: body };

  try {
    const mapped: unknown = await mapping.evaluate(JSON.parse(body));
    if (typeof mapped === 'object' && mapped !== null) return { ok: true, value: JSON.stringify(mapped) };
    return { ok: false, problem: 'ERP_MAPPING_FILE gave no object for this order' };
  } catch (error) {
    // JSONata throws plain objects.
    return {
      ok: false,
      problem: excerpt(`ERP_MAPPING_FILE failed: ${(error as { message: string }).message}`),
    };
  }
}
