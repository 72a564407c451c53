import { orderPage } from '../../../cases/wording/orders.ts';
import { sumOf } from '../../../core/tallies.ts';
import { newest } from '../../../orders/merge.ts';
import type { StoredOrder } from '../../../orders/order.ts';
import { countOrders, countUnsent, ordersQuery, pageOfOrders } from '../../../orders/queries.ts';
import { parseInput } from '../../../platform/problem.ts';
import { ORDER_STATES } from '../../../platform/tables.ts';
import { Actions } from '../buttons.tsx';
import { stateLabel } from '../labels.ts';
import { type ConsolePage, link } from '../page.ts';
import { Card, type Column, Older, Search, State, Table, Tabs, Time } from '../parts.tsx';

function customerOf({ facts }: StoredOrder): string | null | undefined {
  const content = facts && newest(facts).value;
  return content?.customer?.name ?? content?.name;
}

export const ordersPage: ConsolePage = async ({ db }, visit) => {
  const { say, money } = visit;
  const query = parseInput(ordersQuery, visit.query);
  const { q, state, unsent } = query;
  const { items, next } = await pageOfOrders(db, query);
  const [byState, waiting] = [await countOrders(db), await countUnsent(db)];
  const title = say('Orders', 'Pedidos');

  const tab = (
    name: string,
    count: number,
    filter: { state?: string; unsent?: string },
  ): Parameters<typeof Tabs>[0]['tabs'][number] => ({
    name,
    count,
    href: link('/orders', filter),
    current: !q && filter.state === state && filter.unsent === unsent,
  });
  const columns: Column<StoredOrder>[] = [
    [say('Code', 'Código'), ({ code }) => <a href={link(orderPage(code))}>{code}</a>],
    [say('Customer', 'Cliente'), customerOf, 'wide'],
    [say('State', 'Estado'), (order) => <State state={order.state} />],
    [say('Paid', 'Pago'), ({ paid }) => (paid ? say('yes', 'sim') : say('no', 'não')), 'wide'],
    ['Total', ({ totalCents }) => totalCents !== null && money(totalCents), 'number'],
    [say('First seen', 'Primeira captura'), ({ firstSeenAt }) => <Time at={firstSeenAt} />, 'number wide'],
  ];
  const isUnseenCode = items.length === 0 && q && /^\d{9}$/.test(q);

  const body = (
    <>
      <h1>{title}</h1>
      <Search
        page="/orders"
        value={q}
        hint={say('Code, customer or tax number', 'Código, cliente, CPF ou CNPJ')}
      />
      <Tabs
        tabs={[
          tab(say('All', 'Todos'), sumOf(byState), {}),
          tab(say('Paid and not sent', 'Pagos e não enviados'), waiting.recent, { unsent: 'recent' }),
          ...ORDER_STATES.map((each) => tab(stateLabel(visit, each).name, byState[each], { state: each })),
          tab(say('Old backlog', 'Backlog antigo'), waiting.backlog, { unsent: 'backlog' }),
        ]}
      />
      {unsent === 'backlog' && (
        <p class="notice plain">
          {say(
            'These were paid before Vigia was looking. None is sent unless you enqueue it.',
            'Estes foram pagos antes de o Vigia começar. Nenhum é enviado, a menos que você o enfileire.',
          )}
        </p>
      )}
      <Card>
        <Table rows={items} columns={columns} empty={say('No orders here.', 'Nenhum pedido aqui.')} />
        {isUnseenCode && (
          <>
            <p>
              {say(
                `To type order ${q} in before PIED shows it, mark it first.`,
                `Para digitar o pedido ${q} antes de a PIED mostrá-lo, marque-o primeiro.`,
              )}
            </p>
            <Actions
              buttons={[
                { label: say('Mark as entered', 'Marcar como digitado'), to: `${orderPage(q)}/mark-entered` },
              ]}
            />
          </>
        )}
      </Card>
      <Older page="/orders" query={{ q, state, unsent }} next={next} />
    </>
  );
  return { title, section: '/orders', body };
};
