import type { VNode } from 'preact';
import { readHold } from '../../cases/holds.ts';
import { HoldActions } from '../../cases/pages/holds.tsx';
import { stateName } from '../../platform/history/labels.ts';
import { parseInput } from '../../platform/http/problem.ts';
import { sumOf } from '../../platform/rows/state-counts.ts';
import { taxId } from '../../platform/tax-id.ts';
import { Filters, More, periodAsked } from '../../ui/filters.tsx';
import { type ConsolePage, link, useVisit } from '../../ui/page.ts';
import { Card, type Column, Older, Table, Tabs, Time } from '../../ui/parts.tsx';
import { FACT_NAMES } from '../facts.ts';
import { PAYMENTS_HOLD } from '../hold.ts';
import { PAYMENT_LABELS } from '../labels.ts';
import type { StoredPayment } from '../payment.ts';
import { countPayments, listPayments, paymentsQuery } from '../queries.ts';
import { finerLabel } from '../standing.ts';
import { PAYMENT_STATES, UNCAPTURED } from '../states.ts';
import { PaymentBadge } from './badge.tsx';
import { unknownChargesCard } from './unknown-charges.tsx';

export function PaymentsTable({ payments, q }: { payments: StoredPayment[]; q: string | undefined }): VNode {
  const { say, money } = useVisit();
  const columns: Column<StoredPayment>[] = [
    [say('Purchase', 'Compra'), ({ id, purchaseId }) => <a href={link(`/payments/${id}`)}>{purchaseId}</a>],
    [
      say('Customer', 'Cliente'),
      ({ customerName, customerTaxId, erasedAt }) =>
        erasedAt ? (
          <span class="soft">{say('erased', 'apagado')}</span>
        ) : (
          <span>
            {customerName} {customerTaxId && <span class="soft number">{taxId(customerTaxId)}</span>}
          </span>
        ),
    ],
    [say('State', 'Estado'), (payment) => <PaymentBadge payment={payment} />],
    [say('Request id', 'Requisição'), ({ requestId }) => requestId],
    [say('Amount', 'Valor'), ({ amountCents }) => money(amountCents), 'number'],
    [say('Accepted', 'Aceito em'), ({ acceptedAt }) => <Time at={acceptedAt} />, 'number'],
  ];
  const empty = q
    ? say('No payment matches this search.', 'Nenhum pagamento corresponde a esta busca.')
    : say('No payments here.', 'Nenhum pagamento aqui.');
  return <Table rows={payments} columns={columns} empty={empty} />;
}

export const paymentsPage: ConsolePage = async ({ db }, visit) => {
  const { say } = visit;
  const query = parseInput(paymentsQuery.omit({ from: true, to: true }), visit.query);
  const { q, state, only, purchaseId } = query;
  const { from, to } = visit.query as Record<string, string>;
  const period = periodAsked(visit);
  const found = period && (await (await listPayments(db, { ...query, period })).pageWithNamedFirst(query));
  const counts = await countPayments(db);
  // A shop with no later capture never has these.
  const states = PAYMENT_STATES.filter(
    (each) => !UNCAPTURED.includes(each) || counts[each] > 0 || each === state,
  );
  const standing = await readHold(db, PAYMENTS_HOLD);
  const title = say('Payments', 'Pagamentos');

  const tab = (name: string, count: number, of?: string): Parameters<typeof Tabs>[0]['tabs'][number] => ({
    name,
    // The counts are of all payments, which beside a search would mislead.
    ...(!(q || from || to || only) && { count }),
    href: link('/payments', { state: of, only, q, from, to }),
    current: of === state,
    isEmpty: count === 0,
  });

  const body = (
    <>
      <h1>{title}</h1>
      <Filters
        page="/payments"
        search={{
          hint: say(
            'Purchase, customer, e-mail, tax number, TID, NSU…',
            'Compra, cliente, e-mail, CPF, CNPJ, TID, NSU…',
          ),
        }}
        keep={{ state }}
        csv="/v1/payments.csv"
      >
        <select name="only" aria-label={say('Show only', 'Mostrar só')}>
          <option value="">{say('Show only…', 'Mostrar só…')}</option>
          {FACT_NAMES.map((each) => (
            <option value={each} selected={each === only}>
              {finerLabel(visit, each)}
            </option>
          ))}
        </select>
      </Filters>
      <Tabs
        tabs={[
          tab(say('All', 'Todos'), sumOf(counts)),
          ...states.map((each) => tab(stateName(visit, PAYMENT_LABELS, each), counts[each], each)),
        ]}
      />
      {await unknownChargesCard(db, visit, q)}
      {found && (
        <Card>
          <PaymentsTable payments={found.items} q={q} />
          <More of={found}>
            <Older page="/payments" query={{ q, from, to, state, only, purchaseId }} next={found.next} />
          </More>
        </Card>
      )}
      {visit.settings.has.acquirer && (standing.held || visit.may('payments')) && (
        <Card
          title={
            standing.held
              ? say('Payments are on hold', 'Pagamentos suspensos')
              : say(
                  'Stop sales, captures and automatic refunds',
                  'Parar vendas, capturas e estornos automáticos',
                )
          }
        >
          <HoldActions hold={PAYMENTS_HOLD} standing={standing} />
        </Card>
      )}
    </>
  );
  return { title, section: '/payments', body };
};
