import type { VNode } from 'preact';
import { casesAndActions } from '../../cases/pages/cards.tsx';
import { findOpenCases } from '../../cases/queries.ts';
import { readHistory } from '../../platform/history/history.ts';
import { causeName } from '../../platform/history/labels.ts';
import { parseInput } from '../../platform/http/problem.ts';
import { inWords } from '../../platform/message.ts';
import { isIn } from '../../platform/rows/states.ts';
import { taxId } from '../../platform/tax-id.ts';
import type { Content, Item, Party } from '../../ports/observation.ts';
import type { Mount } from '../../ui/kit.ts';
import { type ConsolePage, link, useVisit, type Visit } from '../../ui/page.ts';
import { Card, type Column, Fields, Table, Time } from '../../ui/parts.tsx';
import { StandingBadge, StandingWords } from '../../ui/standing.tsx';
import { Timeline } from '../../ui/timeline.tsx';
import { readDispatchFlow } from '../delivery/flow.ts';
import { indented } from '../delivery/preview.ts';
import { doubtedAt } from '../gaps.ts';
import { knownContent } from '../known-content.ts';
import { ORDER_LABELS } from '../labels.ts';
import { type Facts, newest } from '../merge.ts';
import { awaitsReadBack, isErased, lastAnswerOf, readBackAt, type StoredOrder } from '../order.ts';
import { getOrder } from '../queries.ts';
import { reversalOf } from '../reversal.ts';
import { orderParams } from '../routes.ts';
import { flowWords, piedShows } from '../sentences.ts';
import { standingOf } from '../standing.ts';
import { hasFailedFetch } from '../standing-words.ts';
import { orderButtons } from './case-records.ts';
import { keptPreviews, PreviewCard, type Previews } from './preview.tsx';

export const mountOrderPage: Mount = (_, ctx, kit) =>
  kit.page('/orders/:code', orderDetailPage(keptPreviews(ctx)));

const orderDetailPage =
  (previews: Previews): ConsolePage =>
  async (ctx, visit) => {
    const { db } = ctx;
    const { say } = visit;
    const { code } = parseInput(orderParams, visit.params);
    const order = await getOrder(db, code);
    const title = `${say('Order', 'Pedido')} ${code}`;
    const [standing, reversal] = [standingOf(visit, order, visit), reversalOf(order)];
    const flow = order.state === 'queued' && flowWords(visit, await readDispatchFlow(ctx));
    const mayYetGo = !isIn(order, 'sending', 'ambiguous', 'delivered') || order.missingSince !== null;
    const hasPreview = mayYetGo && order.facts !== null && !isErased(order) && visit.settings.has.erp;

    const body = (
      <>
        <h1>
          {title} <StandingBadge standing={standing} />
        </h1>
        {reversal && <p class="notice bad">{piedShows(visit, reversal)}</p>}
        {await casesAndActions(ctx, visit, await findOpenCases(ctx, code), orderButtons(standing, order))}
        <div class="columns">
          <div>
            <Card title={say('How it stands', 'Situação')}>
              <StandingWords standing={standing} />
              {flow && <p>{flow}</p>}
            </Card>
            <Card title={say('Timeline', 'Linha do tempo')}>
              <Timeline labels={ORDER_LABELS} history={await readHistory(db, 'order', code)} />
            </Card>
            <Card title={say('What the ERP got and answered', 'O que o ERP recebeu e respondeu')}>
              <ErpCall order={order} />
            </Card>
          </div>
          <div>
            {order.facts && (
              <FromPied
                facts={order.facts}
                content={knownContent(order.facts, order.baseline)}
                paidAt={order.paidAt}
              />
            )}
            {hasPreview && <PreviewCard preview={await previews(order)} />}
          </div>
        </div>
      </>
    );
    return { title, section: '/orders', body, live: true };
  };

function readBackWords({ say, time }: Visit, order: StoredOrder): string | false {
  const [{ missingSince, deliveredBy }, foundAt] = [order, readBackAt(order)];
  if (foundAt) return say(`Found in the ERP at ${time(foundAt)}`, `Encontrado no ERP em ${time(foundAt)}`);
  if (missingSince) return say('Not found in the ERP', 'Não encontrado no ERP');
  if (awaitsReadBack(order))
    return say('Not yet: Vigia is looking for it', 'Ainda não: o Vigia está procurando');
  return deliveredBy !== null && say('No lookup has shown it', 'Nenhuma consulta o mostrou');
}

/** The words of a failed fetch stay after a later one has worked. */
function hasErpAnswer(order: StoredOrder): boolean {
  return (
    !hasFailedFetch(order) &&
    (order.state === 'rejected' || order.call.sentAt !== null || order.call.tries > 0)
  );
}

function ErpCall({ order }: { order: StoredOrder }): VNode {
  const visit = useVisit();
  const { say } = visit;
  const [{ sentBody, erpId }, lastAnswer] = [order, lastAnswerOf(order)];
  const { sentAt, id: requestId } = order.call;
  return (
    <>
      {!sentAt && (
        <p class="soft">
          {doubtedAt(order, visit.settings)
            ? say(
                'Vigia has no record of sending it, but the database went back.',
                'O Vigia não tem registro de envio, mas o banco de dados voltou no tempo.',
              )
            : say('Nothing has been sent.', 'Nada foi enviado.')}
        </p>
      )}
      <Fields
        of={[
          [say('Sent', 'Enviado em'), sentAt && <Time at={sentAt} />],
          [say('Request id', 'Requisição'), requestId],
          [
            say('Last answer', 'Última resposta'),
            lastAnswer && hasErpAnswer(order) && inWords(visit, lastAnswer),
          ],
          [
            order.missingSince
              ? say('Id that the ERP gave', 'Id que o ERP informou')
              : say('Id in the ERP', 'Id no ERP'),
            erpId,
          ],
          [say('Read back', 'Conferido'), readBackWords(visit, order)],
        ]}
      />
      {sentBody && (
        <details>
          <summary>{say('The body that was sent', 'O corpo enviado')}</summary>
          <pre>{indented(sentBody)}</pre>
        </details>
      )}
    </>
  );
}

const partyOf = (party: Party | null): string =>
  [party?.name, taxId(party?.taxId)].filter(Boolean).join(' · ');

function FromPied({
  facts,
  content,
  paidAt,
}: {
  facts: Facts;
  content: Content;
  paidAt: Date | null;
}): VNode {
  const visit = useVisit();
  const { say, money, number } = visit;
  const { source, seenAt, eventId } = newest(facts);
  const columns: Column<Item>[] = [
    ['SKU', ({ sku }) => sku],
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
          [say('Paid', 'Pago em'), paidAt && <Time at={paidAt} />],
          [
            say('Latest', 'Mais recente'),
            <a href={link(`/events/${eventId}`)}>
              {causeName(visit, ORDER_LABELS, source)}, <Time at={new Date(seenAt)} />
            </a>,
          ],
        ]}
      />
      <p />
      <Table rows={content.items} columns={columns} empty={say('It has no items.', 'Ele não tem itens.')} />
    </Card>
  );
}
