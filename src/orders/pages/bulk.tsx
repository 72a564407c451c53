import type { VNode } from 'preact';
import { z } from 'zod';
import { orderPage } from '../../cases/wording/orders.ts';
import { actOnOrders, bulkBody, MOST_AT_ONCE } from '../bulk.ts';
import { contentOf } from '../known-content.ts';
import type { StoredOrder } from '../order.ts';
import { groupRefusals, ordersOfGroup, type RefusedGroup } from '../refused-groups.ts';
import { actionName } from '../../platform/history/labels.ts';
import { Problem, parseInput } from '../../platform/http/problem.ts';
import { identifier } from '../../platform/http/route.ts';
import { inWords } from '../../platform/messages/translate.ts';
import { Actions, type Button } from '../../ui/actions.tsx';
import { type ConsolePage, link, useVisit, type Visit } from '../../ui/page.ts';
import { type Column, Table, Time } from '../../ui/parts.tsx';
import type { Post } from '../../ui/form.ts';
import { PaidInPied } from './orders.tsx';

const ACTIONS = ['enqueue', 'mark-entered', 'dismiss'] as const;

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
      {chosen && <Choice group={chosen} orders={await ordersOfGroup(db, chosen.key, MOST_AT_ONCE)} />}
      {groups.map((group) => group !== chosen && <GroupCard group={group} />)}
    </>
  );
  return { title, section: '/orders', body };
};

function Cause({ group: { count, since, words } }: { group: RefusedGroup }): VNode {
  const visit = useVisit();
  const { say, number } = visit;
  return (
    <>
      <header>
        <h3>
          {count === 1
            ? say('One order was refused', 'Um pedido foi recusado')
            : say(
                `${number(count)} orders were refused for one cause`,
                `${number(count)} pedidos foram recusados pela mesma causa`,
              )}
        </h3>
        <Time at={since} soft />
      </header>
      <blockquote>{inWords(visit, words)}</blockquote>
    </>
  );
}

export function GroupCard({ group }: { group: RefusedGroup }): VNode {
  const { say } = useVisit();
  return (
    <article class="card case urgent">
      <Cause group={group} />
      <p>
        <b>{say('What to do:', 'O que fazer:')}</b> {say('Mend the cause. Then', 'Corrija a causa. Depois')}{' '}
        <a href={link('/bulk', { group: group.key })}>
          {say('settle these orders together', 'resolva estes pedidos de uma vez')}
        </a>
        .
      </p>
    </article>
  );
}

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
  return ACTIONS.map((action) => ({
    label: actionName(visit, action),
    to: `/bulk/${action}`,
    role: 'orders',
    warning: action === 'enqueue' && warning,
  }));
}

export const BULK_POSTS: Post[] = ACTIONS.map((action) => ({
  path: `/bulk/${action}`,
  role: 'orders',
  needsReason: true,
  async run(ctx, { form, action: { operator, reason }, language: { say, number } }) {
    const orders = tickedIn(form);
    const results = await actOnOrders(ctx, parseInput(bulkBody, { action, reason, orders }), {
      operator,
      isConfirmed: false,
    });
    const done = results.filter(({ problem }) => !problem).length;
    const [some, all] = [number(done), number(results.length)];
    return {
      tone: done === 0 ? 'bad' : done < results.length ? 'warn' : 'good',
      words:
        done === 0
          ? say('It went through for no order.', 'Não valeu para nenhum pedido.')
          : say(
              `Done for ${some} of ${all}, and recorded under your name.`,
              `Feito para ${some} de ${all}, e registrado em seu nome.`,
            ),
      results: results
        .toSorted((a, b) => Number(!a.problem) - Number(!b.problem))
        .map(({ code, problem }) => ({
          code,
          isDone: !problem,
          words: problem ? say(problem.words.en, problem.words.ptBR) : say('Done.', 'Feito.'),
        })),
    };
  },
}));

function tickedIn(form: Record<string, unknown>): { code: string | undefined; version: number }[] {
  const ticked = [form.order ?? []].flat();
  if (ticked.length === 0)
    throw new Problem(400, 'invalid-request', {
      en: 'No order is ticked, so nothing was done.',
      ptBR: 'Nenhum pedido está marcado, então nada foi feito.',
    });
  return parseInput(z.array(z.string()), ticked, 'order').map((value) => {
    const [, version, code] = /^(\d+):(.*)$/s.exec(value) ?? [];
    return { code, version: Number(version) };
  });
}
