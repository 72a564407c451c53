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
import { findOutlines } from '../queries.ts';
import { groupRefusals, type RefusedGroup } from '../refused-groups.ts';
import { BULK_ACTIONS } from './bulk-posts.ts';
import { PaidInPied } from './orders.tsx';
import { Cause } from './refusal-cards.tsx';

/** It does not refresh itself, so that no order joins a list that someone has read. */
export const bulkPage: ConsolePage = async ({ db }, visit) => {
  const { say } = visit;
  const query = parseInput(z.object({ group: identifier(2000).optional() }), visit.query);
  const groups = await groupRefusals(db);
  const keys = query.group?.split(',') ?? (groups.length === 1 ? groups.map(({ key }) => key) : []);
  const isChosen = ({ key }: RefusedGroup): boolean => keys.includes(key);
  const listed = [...groups.filter(isChosen), ...groups.filter((group) => !isChosen(group))];
  const orders = await findOutlines(db, listed.flatMap(({ codes }) => codes).slice(0, MOST_AT_ONCE));
  const choices = listed.map((group) => (
    <Choice
      group={group}
      orders={orders
        .filter(({ code }) => group.codes.includes(code))
        .sort((a, b) => group.codes.indexOf(a.code) - group.codes.indexOf(b.code))}
      // After a press, ticking all again would take in those that the operator had left out.
      isTicked={isChosen(group) && !visit.notice}
      tickAll={link('/bulk', { group: [...new Set([...(visit.notice ? [] : keys), group.key])].join() })}
    />
  ));
  const title = say('Refused orders, by cause', 'Pedidos recusados, por causa');
  const body = (
    <>
      <h1>{title}</h1>
      {groups.length === 0 ? (
        <p class="notice good">{say('No refusal is open.', 'Não há recusas em aberto.')}</p>
      ) : (
        <article class="card case urgent">
          {visit.may('orders') ? <Actions buttons={bulkButtons(visit)}>{choices}</Actions> : choices}
        </article>
      )}
    </>
  );
  return { title, section: '/orders', body };
};

interface ChoiceProps {
  group: RefusedGroup;
  orders: StoredOrder[];
  isTicked: boolean;
  /** The address of this page with the group ticked too. */
  tickAll: string;
}

function Choice({ group, orders, isTicked, tickAll }: ChoiceProps): VNode {
  const { say, money, number, may } = useVisit();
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
              checked={isTicked}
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
  const rest = number(group.count - orders.length);
  return (
    <section class="choices">
      <Cause group={group} />
      {!isTicked && may('orders') && (
        <p>
          <a href={tickAll}>{say('Tick all of this cause', 'Marcar todos desta causa')}</a>
        </p>
      )}
      {orders.length > 0 && <Table rows={orders} columns={columns} empty="" />}
      {group.count > orders.length && (
        <p>
          {say(
            `${rest} more show once the listed orders are settled.`,
            `Mais ${rest} aparecem quando os pedidos listados forem resolvidos.`,
          )}
        </p>
      )}
    </section>
  );
}

function bulkButtons(visit: Visit): Button[] {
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
