// A shop, as its developer would write it. generated-client.test.ts puts it beside a client that is generated from
// /openapi.json, and compiles it strictly.

import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { Api, type Payment, type PaymentEvent, type PaymentRequest } from './Api.js';

const SORRY: Partial<Record<NonNullable<Payment['reason']>, string>> = {
  denied: 'the bank said no',
  'not-sent': 'nothing was sent',
};

function outcomeOf({ state, reason, declineCode }: Payment): string {
  return reason ? `${state}: ${SORRY[reason] ?? reason}, ${declineCode}` : state;
}

function noteOf(event: PaymentEvent): string {
  switch (event.type) {
    case 'payment.confirmed':
      return `ship, for ${event.data.capturedCents}`;
    case 'payment.refund_completed':
      return `gave back ${event.refund.amountCents}, and ${event.data.refundedCents} in all`;
    case 'payment.refund_delayed':
      return `a person must give back ${event.refund.amountCents}`;
    case 'payment.charged_back':
      return `lost ${event.data.chargedBackCents} in a dispute`;
    default:
      return event.type;
  }
}

/** Keeps notes of each purchase, from the events that have a good signature. */
export async function listen(port: number, secret: string) {
  const notes: Record<string, string[]> = {};
  const taken = new Set<string>();

  async function take(request: IncomingMessage, response: ServerResponse) {
    const body = await text(request);
    const headers = Object.fromEntries(
      Object.entries(request.headers).map(([name, value]) => [name, String(value)]),
    );
    try {
      new Webhook(secret).verify(body, headers);
    } catch {
      return response.writeHead(401).end();
    }
    const event: PaymentEvent = JSON.parse(body);
    if (!taken.has(headers['webhook-id'])) (notes[event.data.purchaseId] ??= []).push(noteOf(event));
    taken.add(headers['webhook-id']);
    response.end();
  }

  const server = createServer((request, response) => void take(request, response));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return { notes, close: () => once(server.close(), 'close') };
}

export function openShop(baseUrl: string, token: string) {
  const { v1: api } = new Api({
    baseUrl,
    securityWorker: () => ({ headers: { authorization: `Bearer ${token}` } }),
  });
  const under = (key: string) => ({ headers: { 'Idempotency-Key': key, Prefer: 'wait=20' } });

  async function pay(purchaseId: string, card: string, more: Partial<PaymentRequest> = {}): Promise<string> {
    const request: PaymentRequest = {
      purchaseId,
      amountCents: 10_000,
      customer: { name: 'Cliente Exemplo' },
      card: { token: card, brand: 'Visa', securityCode: '123' },
      ...more,
    };
    const { ok, status, data, error } = await api.createPayment(request, under(`${purchaseId} ${card}`));
    if (ok) return `${status} ${outcomeOf(data)}`;
    switch (error.type) {
      case 'urn:vigia:problem:payment-exists':
        return `already ${error.payment.state}`;
      case 'urn:vigia:problem:out-of-stock':
        return error.items.map(({ sku, available }) => `only ${available} of ${sku}`).join();
      case 'urn:vigia:problem:invalid-request':
        return `check ${error.errors?.map(({ field }) => field).join()}`;
      default:
        return error.type;
    }
  }

  async function paymentOf(purchaseId: string): Promise<Payment> {
    return (await api.listPayments({ purchaseId })).data.items[0];
  }

  async function capture(purchaseId: string, amountCents?: number): Promise<string> {
    const { id } = await paymentOf(purchaseId);
    const { ok, data, error } = await api.capturePayment(
      id,
      { amountCents },
      under(`capture ${amountCents}`),
    );
    return ok ? `${outcomeOf(data)} for ${data.capturedCents}` : error.type;
  }

  async function refund(purchaseId: string, amountCents: number): Promise<string> {
    const { id } = await paymentOf(purchaseId);
    const { ok, data, error } = await api.createRefund(id, { amountCents }, under(`refund ${amountCents}`));
    if (ok) return data.refund.state;
    return error.type === 'urn:vigia:problem:more-than-left'
      ? `at most ${error.refundableCents}`
      : error.type;
  }

  return { pay, capture, refund, stock: (sku: string, onHand: number) => api.putStock(sku, { onHand }) };
}
