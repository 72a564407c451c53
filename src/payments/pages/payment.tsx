import type { VNode } from 'preact';
import { casesAndActions } from '../../cases/pages/cards.tsx';
import { findOpenCases } from '../../cases/queries.ts';
import { type HistoryEntry, readHistory } from '../../platform/history/history.ts';
import { causeName } from '../../platform/history/labels.ts';
import { parseInput } from '../../platform/http/problem.ts';
import { isIn } from '../../platform/rows/states.ts';
import { earliestOf } from '../../platform/time.ts';
import { type ConsolePage, link, useVisit, type Visit } from '../../ui/page.ts';
import { Card, type Column, Fields, Table, Time } from '../../ui/parts.tsx';
import { StandingBadge, StandingWords } from '../../ui/standing.tsx';
import { Timeline } from '../../ui/timeline.tsx';
import { isMarked } from '../file-charges.ts';
import { PAYMENT_LABELS } from '../labels.ts';
import { callsOfPayment, type FileCharge, type Refund, type Sale, type StoredPayment } from '../payment.ts';
import { getPayment } from '../queries.ts';
import { givenBack, isRelease } from '../refunds/refund.ts';
import { paymentParams } from '../routes.ts';
import { standingOf } from '../standing.ts';
import { OPEN, RESERVING } from '../states.ts';
import { availableOf, findStock, type Line, type Stock } from '../stock/stock.ts';
import { viewOf } from '../view.ts';
import { paymentButtons } from './case-records.ts';
import { PartialCapture, PartialRefund } from './parts.tsx';

export const paymentDetailPage: ConsolePage = async (ctx, visit) => {
  const { db, settings } = ctx;
  const { say, money } = visit;
  const payment = await getPayment(db, parseInput(paymentParams, visit.params).id);
  const { id, purchaseId, installments } = payment;
  const title = `${say('Payment for', 'Pagamento de')} ${purchaseId}`;
  const columns: Column<Sale>[] = [
    ['TID', ({ tid }) => tid],
    [say('At the acquirer', 'No adquirente'), (sale) => shownOf(visit, payment, sale)],
    [say('Amount', 'Valor'), ({ amountCents }) => money(amountCents), 'number'],
    [
      say('Refunded', 'Estornado'),
      (sale) => sale.wasCharged && givenBack(payment, sale.id) > 0 && money(givenBack(payment, sale.id)),
      'number',
    ],
    [
      say('Charged back', 'Contestado'),
      ({ chargedBackCents }) => chargedBackCents > 0 && money(chargedBackCents),
      'number',
    ],
  ];
  const items: Item[] = [];
  for (const line of payment.items) items.push({ ...line, stock: await findStock(db, line.sku) });
  const [view, standing] = [viewOf(settings, payment), standingOf(visit, payment)];
  const nextAt = earliestOf(callsOfPayment(payment).map(({ dueAt }) => dueAt));
  const history = await readHistory(db, 'payment', id);
  const refunds = [
    ...payment.refunds.map((refund) => ({ ...refund, progress: progressOf(visit, payment, refund) })),
    ...(payment.fileCharges ?? []).map((charge) => ({
      ...charge,
      progress: fileProgressOf(visit, charge),
    })),
  ];
  const refundColumns: Column<(typeof refunds)[number]>[] = [
    [say('Amount', 'Valor'), ({ amountCents }) => money(amountCents), 'number'],
    [say('Why', 'Motivo'), ({ cause }) => causeName(visit, PAYMENT_LABELS, cause)],
    [say('Now', 'Situação'), ({ progress }) => progress],
  ];

  const body = (
    <>
      <h1>
        {title} <StandingBadge standing={standing} />
      </h1>
      <StandingWords standing={standing} />
      {await casesAndActions(ctx, visit, await findOpenCases(ctx, id), paymentButtons(standing, payment))}
      <PartialCapture payment={payment} />
      {ctx.systems.acquirer?.hasPartialVoids && <PartialRefund payment={payment} />}
      <Card title={say('Its sales', 'Vendas')}>
        <Table rows={payment.sales} columns={columns} empty={whyNoSale(visit, history)} />
      </Card>
      {refunds.length > 0 && (
        <Card title={say('Its refunds', 'Estornos')}>
          <Table rows={refunds} columns={refundColumns} empty="" />
        </Card>
      )}
      <div class="columns">
        <div>
          <Card title={say('The payment', 'O pagamento')}>
            <Fields
              of={[
                [
                  say('Amount', 'Valor'),
                  money(payment.amountCents) +
                    (installments > 1
                      ? say(` in ${installments} instalments`, ` em ${installments} parcelas`)
                      : ''),
                ],
                [
                  say('Customer', 'Cliente'),
                  payment.erasedAt ? say('Erased', 'Apagado') : payment.customerName,
                ],
                ['E-mail', payment.customerEmail],
                [say('Accepted', 'Aceito em'), <Time at={payment.acceptedAt} />],
                [say('Purchase', 'Compra'), <a href={link('/payments', { q: purchaseId })}>{purchaseId}</a>],
                [say('Capture by', 'Capturar até'), view.captureBy && <Time at={view.captureBy} />],
                [
                  say('Captured', 'Capturado'),
                  payment.capturedAt && (
                    <>
                      {money(view.capturedCents)}, <Time at={payment.capturedAt} />
                    </>
                  ),
                ],
                [say('Refunded', 'Estornado'), view.refundedCents > 0 && money(view.refundedCents)],
                [say('Request id', 'Requisição'), payment.requestId],
                ['NSU', view.nsu],
                [say('Authorization', 'Autorização'), view.authorizationCode],
                [say('Deadline', 'Prazo'), isIn(payment, ...OPEN) && <Time at={payment.resolveBy} />],
                [say('Next call', 'Próxima chamada'), nextAt && <Time at={nextAt} />],
                [
                  say('The card may be tried again', 'O cartão pode ser tentado de novo'),
                  view.retryAfter && <Time at={view.retryAfter} />,
                ],
                [say('They are told', 'O cliente vê'), view.message],
                [say('Idempotency key', 'Chave de idempotência'), <code>{payment.idempotencyKey}</code>],
                ['Id', id],
              ]}
            />
          </Card>
          {view.metadata && (
            <Card title={say("The shop's metadata", 'Metadados da loja')}>
              <pre>{JSON.stringify(view.metadata, null, 2)}</pre>
            </Card>
          )}
          {items.length > 0 && <StockCard payment={payment} items={items} />}
        </div>
        <div>
          <Card title={say('Timeline', 'Linha do tempo')}>
            <Timeline
              labels={PAYMENT_LABELS}
              history={history}
              routine={['query-found', 'query-missed', 'query-unchanged', 'query-failed']}
            />
          </Card>
        </div>
      </div>
    </>
  );
  return { title, section: '/payments', body, live: true };
};

type Item = Line & { stock: Stock | undefined };

function StockCard({ payment, items }: { payment: StoredPayment; items: Item[] }): VNode {
  const { say, number } = useVisit();
  const isOpen = isIn(payment, ...RESERVING);
  const standing = ({ sku, stock }: Item): string => {
    if (payment.reserved?.some((line) => line.sku === sku)) return say('Reserved', 'Reservado');
    if (!stock || isOpen) return say('Not tracked', 'Sem controle');
    return payment.confirmedAt
      ? say('Sold', 'Vendido')
      : say('Not sold, and not reserved', 'Não vendido, e sem reserva');
  };
  const columns: Column<Item>[] = [
    ['SKU', ({ sku }) => sku],
    [say('Quantity', 'Qtd.'), ({ quantity }) => number(quantity), 'number'],
    [say('For this payment', 'Neste pagamento'), standing],
    [say('Available now', 'Disponível agora'), ({ stock }) => stock && number(availableOf(stock)), 'number'],
  ];
  return (
    <Card title={say('Its stock', 'Estoque')}>
      <Table rows={items} columns={columns} empty="" />
    </Card>
  );
}

/** Only an answered query says that the acquirer has no sale, and only as of its time. */
export function whyNoSale({ say, time }: Visit, history: readonly HistoryEntry[]): string {
  const last = history.findLast(
    ({ from, to, cause }) =>
      (to === 'ambiguous' && from !== to) || cause === 'query-missed' || cause === 'query-failed',
  );
  if (!last) return say('Vigia knows of none.', 'O Vigia não conhece nenhuma.');
  return last.cause === 'query-missed'
    ? say(
        `The acquirer showed none when it was asked at ${time(last.at)}.`,
        `O adquirente não mostrou nenhuma na consulta de ${time(last.at)}.`,
      )
    : say(
        'The acquirer has not answered, so there may be a sale that Vigia does not know of.',
        'O adquirente não respondeu, então pode haver uma venda que o Vigia não conhece.',
      );
}

/** A sale is also `unfinished` when only its id is known, and `voided` on an operator's word. */
function shownOf(visit: Visit, payment: StoredPayment, { id, status }: Sale): string {
  const { say } = visit;
  if (status === 'unfinished') return say('No outcome shown yet', 'Ainda sem resultado conhecido');
  const refunds = status === 'voided' ? payment.refunds.filter(({ saleId }) => saleId === id) : [];
  if (refunds.some(({ proof }) => proof === 'operator'))
    return causeName(visit, PAYMENT_LABELS, 'mark-refunded');
  return refunds.some((refund) => isRelease(payment, refund))
    ? say('Authorization released', 'Autorização liberada')
    : causeName(visit, PAYMENT_LABELS, status);
}

function markedAt({ say, time }: Visit, at: Date | string): string {
  return say(
    `Marked as refunded by an operator at ${time(at)}`,
    `Marcado como estornado por um operador em ${time(at)}`,
  );
}

function fileProgressOf(visit: Visit, charge: FileCharge): string {
  const [{ say }, { refundedAt }, tid] = [visit, charge, charge.tid ?? '–'];
  if (charge.chargedBackCents) return causeName(visit, PAYMENT_LABELS, 'charged-back');
  if (isMarked(charge)) return markedAt(visit, charge.refundedAt);
  return refundedAt
    ? say('Given back', 'Estornado')
    : say(`Only a statement shows it (TID ${tid})`, `Só um extrato mostra (TID ${tid})`);
}

function progressOf(visit: Visit, payment: StoredPayment, refund: Refund): string {
  const { refundedAt, proof, droppedAt, help, call } = refund;
  const { say, time } = visit;
  if (refundedAt && proof === 'operator') return markedAt(visit, refundedAt);
  if (refundedAt && isRelease(payment, refund))
    return say(
      `Authorization released, as shown at ${time(refundedAt)}`,
      `Autorização liberada, conforme visto em ${time(refundedAt)}`,
    );
  if (refundedAt)
    return say(
      `Given back, as shown at ${time(refundedAt)}`,
      `Estornado, conforme visto em ${time(refundedAt)}`,
    );
  if (droppedAt) return say('Given up', 'Abandonado');
  if (help) return say('Waits for a person', 'Aguarda uma pessoa');
  if (call.outcome === 'tomorrow' && call.verdict !== 'absent' && call.repeatAt)
    return say(`Waits until ${time(call.repeatAt)}`, `Aguarda até ${time(call.repeatAt)}`);
  if (call.outcome === 'refused')
    return say('Refused so far; Vigia keeps trying', 'Recusado até agora; o Vigia continua tentando');
  return (call.outcome ? call.outcome !== 'never-left' : call.id)
    ? say('Sent, and not yet proven', 'Enviado, e ainda não comprovado')
    : say('Owed, and not yet sent', 'Devido, e ainda não enviado');
}
