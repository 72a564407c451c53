import type { VNode } from 'preact';
import { z } from 'zod';
import { actionName } from '../../platform/history/labels.ts';
import { parseInput } from '../../platform/http/problem.ts';
import { identifier } from '../../platform/http/route.ts';
import { Actions, type Button } from '../../ui/actions.tsx';
import { type ConsolePage, link, useVisit, type Visit } from '../../ui/page.ts';
import { type Column, Table } from '../../ui/parts.tsx';
import { MOST_AT_ONCE } from '../bulk.ts';
import { contentOf } from '../known-content.ts';
import { ORDER_LABELS, orderPage } from '../labels.ts';
import type { StoredOrder } from '../order.ts';
import { groupRefusals, ordersOfGroup, type RefusedGroup } from '../refused-groups.ts';
import { BULK_ACTIONS } from './bulk-posts.ts';
import { PaidInPied } from './orders.tsx';
import { Cause, GroupCard } from './refusal-cards.tsx';

/** It does not refresh itself, so that no order joins a list that someone has read. */
export const bulkPage: ConsolePage = async ({ db }, visit) => {
  const { say } = visit;
  const query = parseInput(z.object({ group: identifier(64).optional() }), visit.query);
  const groups = await groupRefusals(db);
  const chosen = query.group
    ? groups.find(({ key }) => key === query.group)
    : groups.length === 1 && groups[0];
  const title = say('Refused orders, by cause', 'Pedidos recusados, por causa');
  const body = (
    <>
      <h1>{title}</h1>
      {groups.length === 0 && (
        <p class="notice good">{say('No refusal is open.', 'Não há recusas em aberto.')}</p>
      )}
      {chosen && <Choice group={chosen} orders={await ordersOfGroup(db, chosen, MOST_AT_ONCE)} />}
      {groups.map((group) => group !== chosen && <GroupCard group={group} />)}
    </>
  );
  return { title, section: '/orders', body };
};

function Choice({ group, orders }: { group: RefusedGroup; orders: StoredOrder[] }): VNode {
  const visit = useVisit();
  const { say, money, number, may } = visit;
  // After a press, ticking all again would take in those that the operator had left out.
  const isFirstView = !visit.notice;
  const columns: Column<StoredOrder>[] = [
    [
      say('Order', 'Pedido'),
      ({ code, version }) => (
        <>
          {may('orders') && (
            <input
              type="checkbox"
              name="order"
              value={`${version}:${code}`}
              aria-label={code}
              checked={isFirstView}
            />
          )}{' '}
          <a href={link(orderPage(code))}>{code}</a>
        </>
      ),
    ],
    [say('Customer', 'Cliente'), (order) => contentOf(order)?.customer?.name],
    [say('Paid', 'Pago'), (order) => <PaidInPied order={order} />],
    ['Total', ({ totalCents }) => totalCents !== null && money(totalCents), 'number'],
  ];
  const table = (
    <div class="choices">
      <Table rows={orders} columns={columns} empty="" />
    </div>
  );
  return (
    <article class="card case urgent">
      <Cause group={group} />
      {group.count > orders.length && (
        <p>
          {say(
            `These are the oldest ${number(orders.length)}. The rest show once these are settled.`,
            `Estes são os ${number(orders.length)} mais antigos. Os outros aparecem quando estes forem resolvidos.`,
          )}
        </p>
      )}
      {may('orders') ? <Actions buttons={buttonsOf(visit)}>{table}</Actions> : table}
    </article>
  );
}

function buttonsOf(visit: Visit): Button[] {
  const warning = visit.say(
    'The action applies to every ticked order. Enqueue makes a duplicate of any that is in the ERP and that Vigia cannot find there, so untick those that were typed in.',
    'A ação vale para todos os pedidos marcados. Enfileirar duplica o que já estiver no ERP sem que o Vigia o encontre lá, então desmarque os que foram digitados.',
  );
  return BULK_ACTIONS.map((action) => ({
    label: actionName(visit, ORDER_LABELS, action),
    to: `/bulk/${action}`,
    role: 'orders',
    warning: action === 'enqueue' && warning,
  }));
}
