import type { VNode } from 'preact';
import { orderPage } from '../../orders/labels.ts';
import type { StoredPayment } from '../../payments/payment.ts';
import { link } from '../../ui/page.ts';

export const paymentPage = (id: string): string => `/payments/${id}`;

export function OrderLinks({ codes }: { codes: string[] }): VNode {
  return listOf(codes.map((code) => <a href={link(orderPage(code))}>{code}</a>));
}

export function PaymentLinks({ payments }: { payments: StoredPayment[] }): VNode {
  return listOf(payments.map(({ id, purchaseId }) => <a href={link(paymentPage(id))}>{purchaseId}</a>));
}

function listOf(links: VNode[]): VNode {
  return <>{links.length > 0 ? links.map((each) => <div>{each}</div>) : '0'}</>;
}
