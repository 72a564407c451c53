import type { VNode } from 'preact';
import { orderPage } from '../../orders/labels.ts';
import { ORDERS_WING } from '../../orders/wing.ts';
import type { StoredPayment } from '../../payments/payment.ts';
import { PAYMENTS_WING } from '../../payments/wing.ts';
import { link, useVisit } from '../../ui/page.ts';
import { Fields } from '../../ui/parts.tsx';

export const paymentPage = (id: string): string => `/payments/${id}`;

/** Some records of each wing that the console shows. `events` is a count. */
export function RecordLinks(records: { orders: string[]; payments: StoredPayment[]; events: number }): VNode {
  const { say, number, shows } = useVisit();
  return (
    <Fields
      of={[
        [say('Orders', 'Pedidos'), shows(ORDERS_WING) && <OrderLinks codes={records.orders} />],
        [say('Payments', 'Pagamentos'), shows(PAYMENTS_WING) && <PaymentLinks payments={records.payments} />],
        [say('Events from PIED', 'Eventos da PIED'), shows(ORDERS_WING) && number(records.events)],
      ]}
    />
  );
}

export function OrderLinks({ codes }: { codes: string[] }): VNode {
  return listOf(codes.map((code) => <a href={link(orderPage(code))}>{code}</a>));
}

function PaymentLinks({ payments }: { payments: StoredPayment[] }): VNode {
  return listOf(payments.map(({ id, purchaseId }) => <a href={link(paymentPage(id))}>{purchaseId}</a>));
}

function listOf(links: VNode[]): VNode {
  return <>{links.length > 0 ? links.map((each) => <div>{each}</div>) : '0'}</>;
}
