import { findOpenCases } from '../../../cases/queries.ts';
import { readHistory } from '../../../core/history.ts';
import { isIn } from '../../../core/states.ts';
import { OPEN, type Sale } from '../../../payments/payment.ts';
import { getPayment, paymentParams } from '../../../payments/routes.ts';
import { viewOf } from '../../../payments/view.ts';
import { parseInput } from '../../../platform/problem.ts';
import { paymentButtons } from '../buttons.tsx';
import { casesAndActions } from '../case-cards.tsx';
import { wordFor } from '../labels.ts';
import { type ConsolePage, link } from '../page.ts';
import { Card, type Column, Fields, State, Table, Time, Timeline } from '../parts.tsx';

export const paymentDetailPage: ConsolePage = async ({ db, settings }, visit) => {
  const { say, money } = visit;
  const payment = await getPayment(db, parseInput(paymentParams, visit.params).id);
  const { id, purchaseId, installments } = payment;
  const title = `${say('Payment for', 'Pagamento de')} ${purchaseId}`;
  const columns: Column<Sale>[] = [
    ['TID', ({ tid }) => tid],
    [say('At the acquirer', 'No adquirente'), ({ status }) => wordFor(visit, status)],
    [
      say('Given back for', 'Motivo do estorno'),
      ({ refundCause }) => refundCause && wordFor(visit, refundCause),
      'wide',
    ],
  ];

  const body = (
    <>
      <h1>
        {title} <State state={payment.state} />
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
                [say('Customer', 'Cliente'), payment.customerName],
                [say('Purchase', 'Compra'), <a href={link('/payments', { q: purchaseId })}>{purchaseId}</a>],
                [say('Request id', 'Requisição'), payment.requestId],
                [
                  say('Items', 'Itens'),
                  payment.items.map(({ sku, quantity }) => `${quantity} × ${sku}`).join(', '),
                ],
                [say('Deadline', 'Prazo'), isIn(payment, ...OPEN) && <Time at={payment.resolveBy} />],
                [say('Next call', 'Próxima chamada'), payment.dueAt && <Time at={payment.dueAt} />],
                [say('They are told', 'O cliente vê'), viewOf(settings, payment).message],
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
        </div>
        <div>
          <Card title={say('Timeline, with each inquiry', 'Linha do tempo, com cada consulta')}>
            <Timeline history={await readHistory(db, 'payment', id)} />
          </Card>
        </div>
      </div>
    </>
  );
  return { title, section: '/payments', body, live: true };
};
