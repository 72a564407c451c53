import type { VNode } from 'preact';
import { findOpenCases } from '../../../cases/queries.ts';
import { whyStranded } from '../../../cases/wording/orders.ts';
import { readHistory } from '../../../core/history.ts';
import type { Item, Party } from '../../../core/observation.ts';
import { type Facts, isBacklog, newest } from '../../../orders/merge.ts';
import type { StoredOrder } from '../../../orders/order.ts';
import { findOrder } from '../../../orders/queries.ts';
import { orderParams } from '../../../orders/routes.ts';
import { isAwaitingPied, verdictOf } from '../../../orders/standing.ts';
import { notFound, parseInput } from '../../../platform/problem.ts';
import { orderButtons } from '../buttons.tsx';
import { casesAndActions } from '../case-cards.tsx';
import { wordFor } from '../labels.ts';
import { type ConsolePage, link, useVisit, type Visit } from '../page.ts';
import { Card, type Column, Fields, State, Table, Time, Timeline } from '../parts.tsx';

export const orderDetailPage: ConsolePage = async ({ db }, visit) => {
  const { say } = visit;
  const { code } = parseInput(orderParams, visit.params);
  const order = await findOrder(db, code);
  if (!order) throw notFound(`order ${code}`);
  const title = `${say('Order', 'Pedido')} ${code}`;

  const body = (
    <>
      <h1>
        {title} <State state={order.state} />
      </h1>
      {await casesAndActions(db, visit, await findOpenCases(db, code), orderButtons(visit, order))}
      <div class="columns">
        <div>
          <Card title={say('The gate', 'O gate')}>
            <p>{gateWords(visit, order)}</p>
          </Card>
          <Card title={say('Timeline', 'Linha do tempo')}>
            <Timeline history={await readHistory(db, 'order', code)} />
          </Card>
          <Card title={say('What the ERP got and answered', 'O que o ERP recebeu e respondeu')}>
            <ErpCall order={order} />
          </Card>
        </div>
        <div>{order.facts && <FromPied facts={order.facts} />}</div>
      </div>
    </>
  );
  return { title, section: '/orders', body, live: true };
};

function gateWords(visit: Visit, order: StoredOrder): string {
  const { say } = visit;
  if (!order.facts) return say('PIED has not shown this order yet.', 'A PIED ainda não mostrou este pedido.');
  const verdict = verdictOf(order, order.facts, visit);
  if (verdict.due) {
    const waits =
      order.state === 'queued' && isAwaitingPied(order, visit)
        ? say(' It waits for PIED to give it in full.', ' Ele aguarda a PIED entregá-lo completo.')
        : '';
    return `${say('Due at the ERP.', 'Deve ir ao ERP.')} ${wordFor(visit, verdict.why)}.${waits}`;
  }
  const why =
    verdict.why === 'unpaid' || verdict.why === 'removed'
      ? `${wordFor(visit, verdict.why)}.`
      : whyStranded(visit, verdict.why);
  const backlog = isBacklog(order.facts)
    ? say(' It is part of the old backlog.', ' Ele faz parte do backlog antigo.')
    : '';
  return `${say('Not queued by the gate.', 'Não enfileirado pelo gate.')} ${why}${backlog}`;
}

function ErpCall({ order: { sentAt, requestId, lastAnswer, sentBody } }: { order: StoredOrder }): VNode {
  const { say } = useVisit();
  return (
    <>
      {!sentAt && <p class="soft">{say('Nothing has been sent.', 'Nada foi enviado.')}</p>}
      <Fields
        of={[
          [say('Sent', 'Enviado em'), sentAt && <Time at={sentAt} />],
          [say('Request id', 'Requisição'), requestId],
          [say('Last answer', 'Última resposta'), lastAnswer],
        ]}
      />
      {sentBody && (
        <details>
          <summary>{say('The body that was sent', 'O corpo enviado')}</summary>
          <pre>{JSON.stringify(JSON.parse(sentBody), null, 2)}</pre>
        </details>
      )}
    </>
  );
}

const partyOf = (party: Party | null): string => [party?.name, party?.taxId].filter(Boolean).join(' · ');

function FromPied({ facts }: { facts: Facts }): VNode {
  const visit = useVisit();
  const { say, money, number } = visit;
  const { value: content, source, seenAt, eventId } = newest(facts);
  const columns: Column<Item>[] = [
    ['SKU', ({ sku }) => sku, 'wide'],
    [say('Item', 'Item'), ({ name, sku }) => name ?? sku],
    [say('Quantity', 'Qtd.'), ({ quantity }) => quantity !== null && number(quantity), 'number'],
    ['Total', ({ totalCents }) => totalCents !== null && money(totalCents), 'number'],
  ];
  return (
    <Card title={say('What PIED sent', 'O que a PIED enviou')}>
      <Fields
        of={[
          [say('Name', 'Nome'), content.name],
          [say('Customer', 'Cliente'), partyOf(content.customer)],
          [say('Installer', 'Integrador'), partyOf(content.installer)],
          ['Total', content.totalCents !== null && money(content.totalCents)],
          [
            say('Payment', 'Pagamento'),
            [content.payment?.type, content.payment?.condition].filter(Boolean).join(' · '),
          ],
          [say('Created', 'Criado em'), facts.orderCreated && <Time at={new Date(facts.orderCreated)} />],
          [
            say('Latest', 'Mais recente'),
            <a href={link(`/events/${eventId}`)}>
              {wordFor(visit, source)}, <Time at={new Date(seenAt)} />
            </a>,
          ],
        ]}
      />
      <p />
      <Table rows={content.items} columns={columns} empty={say('It has no items.', 'Ele não tem itens.')} />
    </Card>
  );
}
