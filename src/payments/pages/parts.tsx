import type { VNode } from 'preact';
import { z } from 'zod';
import { parseInput } from '../../platform/http/problem.ts';
import { Actions } from '../../ui/actions.tsx';
import type { Post } from '../../ui/form.ts';
import { useVisit } from '../../ui/page.ts';
import { Card } from '../../ui/parts.tsx';
import { typedCents } from '../../ui/typed-amount.ts';
import { captureAskedFor, refundAskedFor } from '../act.ts';
import { acceptCapture } from '../captures/accept.ts';
import type { StoredPayment } from '../payment.ts';
import { getPayment } from '../queries.ts';
import { acceptRefund } from '../refunds/accept.ts';
import { mayRefundPart, onlyTheRestCanGo, refundableCents } from '../refunds/request.ts';
import { paymentParams } from '../routes.ts';

// The forms that capture or refund a part of a payment.

interface Props {
  payment: StoredPayment;
}

export function PartialCapture({ payment }: Props): VNode | null {
  const { say, money } = useVisit();
  if (payment.state !== 'authorized') return null;
  const held = money(payment.amountCents);
  return (
    <PartForm
      payment={payment}
      of="capture"
      title={say('Capture a part', 'Capturar uma parte')}
      label={say('Capture this amount', 'Capturar este valor')}
      hint={say(
        `Up to ${held}. There is only one capture, so the rest cannot be charged later.`,
        `Até ${held}. Só há uma captura, então o restante não pode ser cobrado depois.`,
      )}
    />
  );
}

export function PartialRefund({ payment }: Props): VNode | null {
  const visit = useVisit();
  const { say, money } = visit;
  if (refundableCents(payment) === 0) return null;
  if (!mayRefundPart(payment)) return <p class="notice plain">{onlyTheRestCanGo(visit, payment)}</p>;
  const left = money(refundableCents(payment));
  return (
    <PartForm
      payment={payment}
      of="refund"
      title={say('Refund a part', 'Estornar uma parte')}
      label={say('Refund this amount', 'Estornar este valor')}
      hint={say(
        `Up to ${left}. A refund cannot be undone.`,
        `Até ${left}. Um estorno não pode ser desfeito.`,
      )}
    />
  );
}

interface PartFormProps extends Props {
  of: 'capture' | 'refund';
  title: string;
  label: string;
  hint: string;
}

function PartForm({ payment: { id, version }, of, title, label, hint }: PartFormProps): VNode | null {
  const { say, may, refused } = useVisit();
  if (!may('payments')) return null;
  // If the payment has changed, a colleague may have asked for that very amount.
  const typed = refused?.fields.version === String(version) && refused.fields.amount;
  return (
    <Card title={title}>
      <p class="soft">{hint}</p>
      <Actions buttons={[{ label, to: `/payments/${id}/${of}s/new`, version, role: 'payments' }]}>
        <input
          id={`${of}-amount`}
          type="text"
          name="amount"
          value={typeof typed === 'string' ? typed : undefined}
          inputMode="decimal"
          maxLength={30}
          placeholder={say('Amount, such as 150,00', 'Valor, como 150,00')}
          aria-label={say('Amount in reais', 'Valor em reais')}
          aria-required
          autoComplete="off"
        />
      </Actions>
    </Card>
  );
}

export const partialCapturePost: Post = {
  path: '/payments/:id/captures/new',
  role: 'payments',
  async run(ctx, { params, form, action, language }) {
    const seen = await getPayment(ctx.db, parseInput(paymentParams, params).id);
    const { payment } = await acceptCapture(ctx, seen, { ...action, amountCents: typedCents(form.amount) });
    return { done: captureAskedFor(language, payment) };
  },
};

export const partialRefundPost: Post = {
  path: '/payments/:id/refunds/new',
  role: 'payments',
  async run(ctx, { params, form, action, language }) {
    const payment = await getPayment(ctx.db, parseInput(paymentParams, params).id);
    // Two partial refunds would add up, and a press has no key. Its version is what lets it work only once.
    const version = parseInput(z.int(), action.version, 'version');
    const { refund } = await acceptRefund(ctx, payment, {
      ...action,
      version,
      amountCents: typedCents(form.amount),
    });
    return { done: refundAskedFor(language, refund.amountCents) };
  },
};
