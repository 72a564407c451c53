import type { VNode } from 'preact';
import { actionName, stateName } from '../../platform/history/labels.ts';
import { parseInput } from '../../platform/http/problem.ts';
import { sumOf } from '../../platform/rows/state-counts.ts';
import { idIn } from '../../platform/search/spoken.ts';
import { taxId } from '../../platform/tax-id.ts';
import { Actions } from '../../ui/actions.tsx';
import { Filters, More, periodAsked } from '../../ui/filters.tsx';
import { type ConsolePage, link, useVisit } from '../../ui/page.ts';
import { Card, type Column, Older, Table, Tabs, Time } from '../../ui/parts.tsx';
import { StandingBadge } from '../../ui/standing.tsx';
import { contentOf } from '../known-content.ts';
import { ORDER_LABELS, orderPage } from '../labels.ts';
import type { StoredOrder } from '../order.ts';
import { countOrders, countUnsent, forPeople, listOrders, ordersQuery } from '../queries.ts';
import { reversalOf } from '../reversal.ts';
import { reversalName } from '../sentences.ts';
import { standingOf } from '../standing.ts';
import { ORDER_STATES } from '../states.ts';
import { eventsFound } from './events.tsx';

export function customerOf(order: StoredOrder): string | null | undefined {
  const content = contentOf(order);
  return content?.customer?.name ?? content?.name;
}

export function OrderBadge({ order }: { order: StoredOrder }): VNode {
  const visit = useVisit();
  return <StandingBadge standing={standingOf(visit, order, visit)} />;
}

export function PaidInPied({ order }: { order: StoredOrder }): VNode | null {
  const { say } = useVisit();
  const reversal = reversalOf(order);
  if (reversal) return <b>{reversalName({ say }, reversal)}</b>;
  return order.facts && <>{order.paid ? say('yes', 'sim') : say('no', 'não')}</>;
}

interface OrdersTableProps {
  orders: StoredOrder[];
  q: string | undefined;
  /** Whether anything but the search may have left an order out. */
  isFiltered: boolean;
}

export function OrdersTable({ orders, q, isFiltered }: OrdersTableProps): VNode {
  const { say, money, may } = useVisit();
  const columns: Column<StoredOrder>[] = [
    [say('Code', 'Código'), ({ code }) => <a href={link(orderPage(code))}>{code}</a>],
    [
      say('Customer', 'Cliente'),
      (order) =>
        order.erasedAt && order.keptParty !== 'customer' ? (
          <span class="soft">{say('erased', 'apagado')}</span>
        ) : (
          customerOf(order)
        ),
    ],
    [
      say('Tax number', 'CPF ou CNPJ'),
      (order) => order.facts && taxId(contentOf(order)?.customer?.taxId),
      'number',
    ],
    [say('State', 'Estado'), (order) => <OrderBadge order={order} />],
    [say('Paid', 'Pago'), (order) => <PaidInPied order={order} />],
    ['Total', ({ totalCents }) => totalCents !== null && money(totalCents), 'number'],
    [say('First seen', 'Primeira captura'), ({ firstSeenAt }) => <Time at={firstSeenAt} />, 'number'],
  ];
  const asked = idIn(q ?? '');
  // A nine-digit code may also be the start of some customer's tax number.
  const isUnseenCode = !isFiltered && /^\d{9}$/.test(asked) && orders.every(({ code }) => code !== asked);
  const empty = q
    ? say('No order matches this search.', 'Nenhum pedido corresponde a esta busca.')
    : say('No orders here.', 'Nenhum pedido aqui.');
  return (
    <>
      <Table rows={orders} columns={columns} empty={empty} />
      {isUnseenCode && may('orders') && (
        <>
          <p>
            {say(
              `To type order ${asked} in before PIED shows it, mark it first.`,
              `Para digitar o pedido ${asked} antes de a PIED mostrá-lo, marque-o primeiro.`,
            )}
          </p>
          <Actions
            buttons={[
              {
                label: actionName({ say }, ORDER_LABELS, 'mark-entered'),
                to: `${orderPage(asked)}/mark-entered`,
                role: 'orders',
              },
            ]}
          />
        </>
      )}
    </>
  );
}

export const ordersPage: ConsolePage = async ({ db }, visit) => {
  const { say } = visit;
  const query = parseInput(ordersQuery.omit({ from: true, to: true }), visit.query);
  const { q, state, unsent, cursor } = query;
  const { from, to } = visit.query as Record<string, string>;
  const period = periodAsked(visit);
  const found =
    period && (await (await listOrders(db, forPeople({ ...query, period }))).pageWithNamedFirst(query));
  const [byState, waiting] = [await countOrders(db), await countUnsent(db)];
  const title = say('Orders', 'Pedidos');

  const tab = (
    name: string,
    count: number,
    filter: { state?: string; unsent?: string },
  ): Parameters<typeof Tabs>[0]['tabs'][number] => ({
    name,
    // The counts are of all orders, which beside a search would mislead.
    ...(!(q || from || to) && { count }),
    href: link('/orders', { ...filter, q, from, to }),
    current: filter.state === state && filter.unsent === unsent,
    isEmpty: count === 0,
  });

  const body = (
    <>
      <h1>{title}</h1>
      <Filters
        page="/orders"
        search={{ hint: say('Code, customer or tax number', 'Código, cliente, CPF ou CNPJ') }}
        keep={{ state, unsent }}
        csv="/v1/orders.csv"
      />
      <Tabs
        tabs={[
          tab(say('All', 'Todos'), sumOf(byState), {}),
          tab(say('Paid and not sent', 'Pagos e não enviados'), waiting.recent, { unsent: 'recent' }),
          ...ORDER_STATES.map((each) =>
            tab(
              stateName(visit, ORDER_LABELS, each),
              byState[each] - (each === 'delivered' ? waiting.missing : 0),
              { state: each },
            ),
          ),
          tab(say('Missing from the ERP', 'Ausentes do ERP'), waiting.missing, { unsent: 'missing' }),
          tab(say('Old backlog', 'Pendências antigas'), waiting.backlog, { unsent: 'backlog' }),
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
      {state === 'rejected' && byState.rejected > 0 && (
        <p class="notice plain">
          <a href={link('/bulk')}>
            {say(
              'See the refusals grouped by cause, and settle a group at once',
              'Ver as recusas agrupadas por causa, e resolver um grupo de uma vez',
            )}
          </a>
        </p>
      )}
      {found && (
        <Card>
          <OrdersTable
            orders={found.items}
            q={q}
            isFiltered={Boolean(state ?? unsent ?? from ?? to ?? cursor)}
          />
          <More of={found}>
            <Older page="/orders" query={{ q, from, to, state, unsent }} next={found.next} />
          </More>
        </Card>
      )}
      {await eventsFound(db, visit, q)}
    </>
  );
  return { title, section: '/orders', body };
};
