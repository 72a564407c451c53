import type { VNode } from 'preact';
import { caseCards } from '../cases/pages/cards.tsx';
import { findOpenCases } from '../cases/queries.ts';
import { ORDER_LABELS, orderPage } from '../orders/labels.ts';
import type { StoredOrder } from '../orders/order.ts';
import { customerOf, PaidInPied } from '../orders/pages/orders.tsx';
import { ordersInDoubt } from '../orders/queries.ts';
import { ORDERS_WING } from '../orders/wing.ts';
import { hasChargeInDoubt } from '../payments/doubt.ts';
import { PAYMENT_LABELS } from '../payments/labels.ts';
import type { StoredPayment } from '../payments/payment.ts';
import { paymentsInDoubt } from '../payments/queries.ts';
import { PAYMENTS_WING } from '../payments/wing.ts';
import { causeName } from '../platform/history/labels.ts';
import { Problem, parseInput } from '../platform/http/problem.ts';
import { lastRewind } from '../platform/journal/gap.ts';
import type { Runtime } from '../ports/runtime.ts';
import { type ConsolePage, link, useVisit, type Visit } from '../ui/page.ts';
import { Card, type Column, State, Table, Time } from '../ui/parts.tsx';
import { REWIND_KEY } from './case.ts';
import { type ForgottenCall, findSales, forgottenCalls, salesQuery } from './forgotten.ts';
import { LISTED } from './routes.ts';

export const recoveryPage: ConsolePage = async (ctx, visit) => {
  const { db, settings } = ctx;
  const { say, money, number } = visit;
  const title = say('After a restore', 'Depois de uma restauração');
  const rewind = await lastRewind(db);
  const calls = await forgottenCalls(db, rewind);
  const [orders, payments] = [await ordersInDoubt(ctx, LISTED), await paymentsInDoubt(db, LISTED)];
  const counted = (name: string, { items, total }: { items: unknown[]; total: number }): string =>
    `${name}: ${number(total)}${items.length < total ? say(` (the first ${items.length})`, ` (os primeiros ${items.length})`) : ''}`;
  const none = say('None.', 'Nenhum.');

  const orderColumns: Column<StoredOrder>[] = [
    [say('Code', 'Código'), ({ code }) => <a href={link(orderPage(code))}>{code}</a>],
    [say('Customer', 'Cliente'), customerOf],
    [say('State', 'Estado'), ({ state }) => <State labels={ORDER_LABELS} state={state} />],
    [say('Paid', 'Pago'), (order) => <PaidInPied order={order} />],
    ['Total', ({ totalCents }) => totalCents !== null && money(totalCents), 'number'],
    [say('Known to have been sent', 'Envio conhecido'), ({ call }) => <Time at={call.sentAt} />, 'number'],
  ];
  const paymentColumns: Column<StoredPayment>[] = [
    [say('Purchase', 'Compra'), ({ id, purchaseId }) => <a href={link(`/payments/${id}`)}>{purchaseId}</a>],
    [say('Customer', 'Cliente'), ({ customerName }) => customerName],
    [say('Amount', 'Valor'), ({ amountCents }) => money(amountCents), 'number'],
    [
      say('Next', 'Próximo passo'),
      (payment) =>
        hasChargeInDoubt(payment)
          ? say('Keep or refund its charge', 'Manter ou estornar a cobrança')
          : say('Vigia is asking', 'O Vigia está consultando'),
    ],
  ];

  const body = (
    <>
      <h1>{title}</h1>
      {await caseCards(ctx, visit, await findOpenCases(ctx, REWIND_KEY.subject))}
      {!rewind && (
        <p class="notice plain">
          {say(
            'Vigia has seen no sign that the database ever lost anything.',
            'O Vigia não viu sinal de que o banco de dados tenha perdido algo.',
          )}
        </p>
      )}
      {rewind && !rewind.polledAt && settings.has.orderApi && (
        <p class="notice warn">
          {say(
            'The poll has not ended yet, so the list of orders may grow.',
            'A consulta à PIED ainda não terminou, então a lista de pedidos pode crescer.',
          )}
        </p>
      )}
      {visit.shows(ORDERS_WING) && (
        <Card title={counted(say('Orders in doubt', 'Pedidos em dúvida'), orders)}>
          <Table rows={orders.items} columns={orderColumns} empty={none} />
          <OrderSearch />
        </Card>
      )}
      {visit.shows(PAYMENTS_WING) && (
        <>
          <Card title={counted(say('Payments in doubt', 'Pagamentos em dúvida'), payments)}>
            <Table rows={payments.items} columns={paymentColumns} empty={none} />
            {rewind?.isCovered === false && (
              <p class="soft">
                {say(
                  'Payments of the time that the journal does not cover are not counted here, since Vigia knows nothing of them. The shop must repeat them.',
                  'Os pagamentos do intervalo que o diário não cobre não entram nesta contagem, pois o Vigia nada sabe deles. A loja precisa repeti-los.',
                )}
              </p>
            )}
          </Card>
          <Card title={say('Find a payment that the shop knows', 'Buscar um pagamento que a loja conhece')}>
            <SaleForms />
            {Object.keys(salesQuery.shape).some((field) => field in visit.query) &&
              (await salesAnswer(ctx, visit))}
          </Card>
        </>
      )}
      <Card title={say('Calls that were put back', 'Chamadas que foram repostas')}>
        <ForgottenCalls calls={calls} />
      </Card>
    </>
  );
  return { title, section: '/cases', body };
};

function SaleForms(): VNode {
  const { say, query } = useVisit();
  const form = (fields: Record<string, string>): VNode => (
    <form action={link('/recovery')}>
      {Object.entries(fields).map(([name, hint]) => (
        <input
          type="text"
          name={name}
          value={(query as Record<string, string>)[name]}
          placeholder={hint}
          aria-label={hint}
          required
        />
      ))}
      <button type="submit">{say('Ask the acquirer', 'Consultar o adquirente')}</button>
    </form>
  );
  return (
    <>
      {form({ requestId: say('Request id', 'Requisição') })}
      {form({
        key: say("The shop's key (Idempotency-Key)", 'Chave da loja (Idempotency-Key)'),
        purchaseId: say('Purchase', 'Compra'),
      })}
    </>
  );
}

async function salesAnswer(ctx: Runtime, visit: Visit): Promise<VNode> {
  const { say, money } = visit;
  try {
    // A space that was pasted along would name another payment, of which the acquirer has no sale.
    const typed = Object.entries(visit.query).map(([name, value]) => [name, String(value).trim()]);
    const { requestId, paymentId, sales } = await findSales(
      ctx,
      parseInput(salesQuery, Object.fromEntries(typed)),
    );
    return (
      <>
        <p>
          {say('Request id', 'Requisição')} {requestId}.{' '}
          {paymentId ? (
            <a href={link(`/payments/${paymentId}`)}>
              {say('Vigia has this payment.', 'O Vigia tem este pagamento.')}
            </a>
          ) : (
            say(
              'Vigia has no such payment. If the shop sends it again with the same key, Vigia adopts a sale that is listed here.',
              'O Vigia não tem este pagamento. Se a loja o enviar de novo com a mesma chave, o Vigia adota uma venda listada aqui.',
            )
          )}
        </p>
        <Table
          rows={sales}
          columns={[
            ['TID', ({ tid }) => tid],
            [
              say('At the acquirer', 'No adquirente'),
              ({ status }) => causeName(visit, PAYMENT_LABELS, status),
            ],
            [
              say('Amount', 'Valor'),
              ({ amountCents }) => amountCents !== undefined && money(amountCents),
              'number',
            ],
          ]}
          empty={say('The acquirer shows no sale.', 'O adquirente não mostra nenhuma venda.')}
        />
      </>
    );
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return <p class="notice bad">{say(error.words.en, error.words.ptBR)}</p>;
  }
}

function ForgottenCalls({ calls }: { calls: ForgottenCall[] }): VNode {
  const { say, money } = useVisit();
  const kinds = {
    insert: say('Order', 'Pedido'),
    sale: say('Sale', 'Venda'),
    capture: say('Capture', 'Captura'),
    void: say('Void', 'Estorno'),
  };
  const pageOf = ({ kind, subject }: ForgottenCall): string =>
    link(kind === 'insert' ? orderPage(subject) : `/payments/${subject}`);
  const columns: Column<ForgottenCall>[] = [
    [say('Call', 'Chamada'), ({ kind }) => kinds[kind]],
    [
      say('Order or purchase', 'Pedido ou compra'),
      (call) => <a href={pageOf(call)}>{call.purchaseId ?? call.subject}</a>,
    ],
    [
      say('Now', 'Agora'),
      ({ kind, state }) => <State labels={kind === 'insert' ? ORDER_LABELS : PAYMENT_LABELS} state={state} />,
    ],
    [say('Amount', 'Valor'), ({ amountCents }) => amountCents !== null && money(amountCents), 'number'],
    [say('Made', 'Feita em'), ({ at }) => <Time at={at} />, 'number'],
  ];
  const empty = say('The journal had none.', 'O diário não tinha nenhuma.');
  return <Table rows={calls} columns={columns} empty={empty} />;
}

function OrderSearch(): VNode {
  const { say } = useVisit();
  const hint = say('The code of an order that the ERP has', 'O código de um pedido que o ERP tem');
  return (
    <form action={link('/orders')} role="search">
      <input type="search" name="q" placeholder={hint} aria-label={hint} maxLength={100} />
      <button type="submit">{say('Search', 'Buscar')}</button>
    </form>
  );
}
