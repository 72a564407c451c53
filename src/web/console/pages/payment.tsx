import type { VNode } from 'preact';
import { findOpenCases } from '../../../cases/queries.ts';
import type { Refund, Sale, StoredPayment } from '../../../payments/payment.ts';
import { getPayment } from '../../../payments/queries.ts';
import { paymentParams } from '../../../payments/routes.ts';
import { OPEN } from '../../../payments/states.ts';
import { availableOf, findStock, type Line, type Stock } from '../../../payments/stock/stock.ts';
import { viewOf } from '../../../payments/view.ts';
import { parseInput } from '../../../platform/http/problem.ts';
import { readHistory } from '../../../records/history.ts';
import { isIn } from '../../../records/states.ts';
import { paymentButtons } from '../buttons.tsx';
import { casesAndActions } from '../case-cards.tsx';
import { wordFor } from '../labels.ts';
import { type ConsolePage, link, useVisit, type Visit } from '../page.ts';
import { Card, type Column, Fields, State, Table, Time } from '../parts.tsx';
import { Timeline } from '../timeline.tsx';

export const paymentDetailPage: ConsolePage = async ({ db, settings }, visit) => {
  const { say, money } = visit;
  const payment = await getPayment(db, parseInput(paymentParams, visit.params).id);
  const { id, purchaseId, installments } = payment;
  const title = `${say('Payment for', 'Pagamento de')} ${purchaseId}`;
  const columns: Column<Sale>[] = [
    ['TID', ({ tid }) => tid],
    [say('At the acquirer', 'No adquirente'), ({ status }) => wordFor(visit, status)],
    [say('Amount', 'Valor'), ({ amountCents }) => money(amountCents), 'number'],
    [
      say('Charged back', 'Contestado'),
      ({ chargedBackCents }) => chargedBackCents > 0 && money(chargedBackCents),
      'number',
    ],
  ];
  const items: Item[] = [];
  for (const line of payment.items) items.push({ ...line, stock: await findStock(db, line.sku) });
  const view = viewOf(settings, payment);
  const refunds = [
    ...payment.refunds.map((refund) => ({ ...refund, standing: standingOf(visit, refund) })),
    ...(payment.fileCharges ?? []).map((charge) => ({
      ...charge,
      standing: charge.refundedAt
        ? say('Given back', 'Estornado')
        : say(
            `Only a statement shows it (TID ${charge.tid ?? '–'})`,
            `Só um extrato mostra (TID ${charge.tid ?? '–'})`,
          ),
    })),
  ];
  const refundColumns: Column<(typeof refunds)[number]>[] = [
    [say('Amount', 'Valor'), ({ amountCents }) => money(amountCents), 'number'],
    [say('Why', 'Motivo'), ({ cause }) => wordFor(visit, cause)],
    [say('Now', 'Situação'), ({ standing }) => standing],
  ];

  const body = (
    <>
      <h1>
        {title} <State state={payment.state} />{' '}
        {view.chargedBackCents > 0 && <span class="badge bad">{wordFor(visit, 'charged-back')}</span>}
      </h1>
      {await casesAndActions(db, visit, await findOpenCases(db, id), paymentButtons(visit, payment))}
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
                [say('Accepted', 'Aceito em'), <Time at={payment.acceptedAt} />],
                [say('Purchase', 'Compra'), <a href={link('/payments', { q: purchaseId })}>{purchaseId}</a>],
                [say('Refunded', 'Estornado'), view.refundedCents > 0 && money(view.refundedCents)],
                [say('Request id', 'Requisição'), payment.requestId],
                ['NSU', view.nsu],
                [say('Authorization', 'Autorização'), view.authorizationCode],
                [say('Deadline', 'Prazo'), isIn(payment, ...OPEN) && <Time at={payment.resolveBy} />],
                [say('Next call', 'Próxima chamada'), payment.dueAt && <Time at={payment.dueAt} />],
                [say('They are told', 'O cliente vê'), view.message],
                ['Id', id],
              ]}
            />
          </Card>
          <Card title={say('Its sales', 'Vendas')}>
            <Table
              rows={payment.sales}
              columns={columns}
              empty={say('The acquirer has shown none.', 'O adquirente não mostrou nenhuma.')}
            />
          </Card>
          {refunds.length > 0 && (
            <Card title={say('Its refunds', 'Estornos')}>
              <Table rows={refunds} columns={refundColumns} empty="" />
            </Card>
          )}
          {items.length > 0 && <StockCard payment={payment} items={items} />}
        </div>
        <div>
          <Card title={say('Timeline', 'Linha do tempo')}>
            <Timeline history={await readHistory(db, 'payment', id)} />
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
  const isOpen = isIn(payment, ...OPEN);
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

function standingOf(
  { say, time }: Visit,
  { refundedAt, droppedAt, help, answer, nextVoidAt }: Refund,
): string {
  if (refundedAt)
    return say(
      `Given back, as shown at ${time(refundedAt)}`,
      `Estornado, conforme visto em ${time(refundedAt)}`,
    );
  if (droppedAt) return say('Given up', 'Abandonado');
  if (help) return say('Waits for a person', 'Aguarda uma pessoa');
  if (answer === 'tomorrow' && nextVoidAt)
    return say(`Waits until ${time(nextVoidAt)}`, `Aguarda até ${time(nextVoidAt)}`);
  if (answer === 'refused')
    return say('Refused so far; Vigia keeps trying', 'Recusado até agora; o Vigia continua tentando');
  return answer && answer !== 'not-sent'
    ? say('Sent, and not yet proven', 'Enviado, e ainda não comprovado')
    : say('Owed, and not yet sent', 'Devido, e ainda não enviado');
}
