import { sumOf } from '../../../core/tallies.ts';
import { countPayments, type PaymentRow, pageOfPayments, paymentsQuery } from '../../../payments/queries.ts';
import { parseInput } from '../../../platform/problem.ts';
import { PAYMENT_STATES } from '../../../platform/tables.ts';
import { stateLabel } from '../labels.ts';
import { type ConsolePage, link } from '../page.ts';
import { Card, type Column, Older, Search, State, Table, Tabs, Time } from '../parts.tsx';

export const paymentsPage: ConsolePage = async ({ db }, visit) => {
  const { say, money } = visit;
  const query = parseInput(paymentsQuery, visit.query);
  const { q, state } = query;
  const { items, next } = await pageOfPayments(db, query);
  const counts = await countPayments(db);
  const title = say('Payments', 'Pagamentos');
  const columns: Column<PaymentRow>[] = [
    [say('Purchase', 'Compra'), ({ id, purchaseId }) => <a href={link(`/payments/${id}`)}>{purchaseId}</a>],
    [say('Customer', 'Cliente'), ({ customerName }) => customerName, 'wide'],
    [say('State', 'Estado'), (payment) => <State state={payment.state} />],
    [say('Request id', 'Requisição'), ({ requestId }) => requestId, 'wide'],
    [say('Amount', 'Valor'), ({ amountCents }) => money(amountCents), 'number'],
    [say('Accepted', 'Aceito em'), ({ acceptedAt }) => <Time at={acceptedAt} />, 'number wide'],
  ];

  const body = (
    <>
      <h1>{title}</h1>
      <Search
        page="/payments"
        value={q}
        hint={say('Purchase, request id, TID or customer', 'Compra, requisição, TID ou cliente')}
      />
      <Tabs
        tabs={[
          { name: say('All', 'Todos'), count: sumOf(counts), href: link('/payments'), current: !q && !state },
          ...PAYMENT_STATES.map((each) => ({
            name: stateLabel(visit, each).name,
            count: counts[each],
            href: link('/payments', { state: each }),
            current: each === state,
          })),
        ]}
      />
      <Card>
        <Table rows={items} columns={columns} empty={say('No payments here.', 'Nenhum pagamento aqui.')} />
      </Card>
      <Older page="/payments" query={{ q, state }} next={next} />
    </>
  );
  return { title, section: '/payments', body };
};
