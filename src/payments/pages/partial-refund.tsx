import type { VNode } from 'preact';
import { z } from 'zod';
import { parseInput } from '../../platform/http/problem.ts';
import { Actions } from '../../ui/actions.tsx';
import type { Post } from '../../ui/form.ts';
import { useVisit } from '../../ui/page.ts';
import { Card } from '../../ui/parts.tsx';
import { typedCents } from '../../ui/typed-amount.ts';
import { refundAskedFor } from '../act.ts';
import type { StoredPayment } from '../payment.ts';
import { getPayment } from '../queries.ts';
import { acceptRefund } from '../refunds/accept.ts';
import { refundableCents } from '../refunds/request.ts';
import { paymentParams } from '../routes.ts';

export function PartialRefund({ payment }: { payment: StoredPayment }): VNode | null {
  const { say, money, may, refused } = useVisit();
  const { id, version } = payment;
  if (refundableCents(payment) === 0 || !may('payments')) return null;
  const left = money(refundableCents(payment));
  // If the payment has changed, a colleague may have refunded that very amount.
  const typed = refused?.fields.version === String(version) && refused.fields.amount;
  const title = say('Refund a part', 'Estornar uma parte');
  const button = {
    label: say('Refund this amount', 'Estornar este valor'),
    to: `/payments/${id}/refunds/new`,
  };
  return (
    <Card title={title}>
      <p class="soft">
        {say(`Up to ${left}. A refund cannot be undone.`, `Até ${left}. Um estorno não pode ser desfeito.`)}
      </p>
      <Actions buttons={[{ ...button, version, role: 'payments' }]}>
        <input
          id="refund-amount"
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
