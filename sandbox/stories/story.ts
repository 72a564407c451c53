import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { LOGIN, SHOP_TOKEN, type World } from '../world.ts';

/** A story acts only as the outside world does, and sees Vigia only through its routes. */
export interface Stage extends World {
  /** Vigia's own address. */
  url: string;
  say: (line: string) => void;
  /** Takes a backup. The function that it gives stops the workers, restores it, and starts them again. */
  backUp: () => Promise<() => Promise<void>>;
  /** Aborted when the sandbox is told to stop. */
  signal: AbortSignal;
}

export type Story = (stage: Stage) => Promise<void>;

export async function until({ signal }: Stage, condition: () => boolean | Promise<boolean>): Promise<void> {
  while (!(await condition())) await sleep(50, undefined, { signal });
  // Lets the fleet's own account of the step be printed before the story goes on.
  await sleep(400, undefined, { signal });
}

export function alerted(stage: Stage, kind: string, status = 'open'): Promise<void> {
  return until(stage, () =>
    stage.alerts.received.some(({ json }) => json.kind === kind && json.status === status),
  );
}

export function inErp(stage: Stage, ...codes: string[]): Promise<void> {
  return until(stage, () => codes.every((code) => stage.erp.entriesOf(code).length > 0));
}

export function sayLedger({ erp, say }: Stage, codes: string[]): void {
  say(`Copies in the ERP: ${codes.map((code) => `${code} × ${erp.entriesOf(code).length}`).join(', ')}.`);
}

interface PaymentAnswer {
  id: string;
  message: string;
  detail: string;
}

export async function pay(
  { url }: Stage,
  purchaseId: string,
  token: string,
  key: string = randomUUID(),
): Promise<PaymentAnswer> {
  const response = await fetch(`${url}/v1/payments`, {
    method: 'POST',
    headers: { authorization: `Bearer ${SHOP_TOKEN}`, 'idempotency-key': key },
    body: JSON.stringify({
      purchaseId,
      amountCents: 129_900,
      customer: { name: 'Cliente Exemplo' },
      card: { token, brand: 'Visa' },
    }),
  });
  return (await response.json()) as PaymentAnswer;
}

/** Waits until the payment has been in a state. The events about it may be going to a developer's own shop. */
export function hasBeen(stage: Stage, { id }: PaymentAnswer, state: string): Promise<void> {
  return until(stage, async () => {
    const { history } = await asOperator<{ history?: { to: string }[] }>(stage, `/v1/payments/${id}/history`);
    return history?.some(({ to }) => to === state) ?? false;
  });
}

/** A request as an operator makes it. With a body it is a POST, and text is the reason for an action. */
export async function asOperator<Answer>(
  { url }: Stage,
  path: string,
  sent?: string | object,
): Promise<Answer> {
  const body =
    sent instanceof Blob ? sent : JSON.stringify(typeof sent === 'string' ? { reason: sent } : sent);
  const response = await fetch(url + path, {
    headers: { authorization: `Basic ${btoa(LOGIN)}` },
    ...(sent && { method: 'POST', body }),
  });
  return (await response.json()) as Answer;
}
