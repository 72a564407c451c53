import type { VNode } from 'preact';
import { pageQuery } from '../../platform/http/paging.ts';
import { parseInput } from '../../platform/http/problem.ts';
import { type ConsolePage, link, useVisit, type Visit } from '../../ui/page.ts';
import { Card, type Column, Older, Table, Time } from '../../ui/parts.tsx';
import { divergenceWords } from '../statements/divergence-case.ts';
import type { Finding } from '../statements/finding.ts';
import { type ListedDivergence, pageOfDivergences, type WithPayment } from '../statements/queries.ts';
import { PaymentBadge } from './badge.tsx';

export const divergencesPage: ConsolePage = async ({ db }, visit) => {
  const { items, next } = await pageOfDivergences(db, parseInput(pageQuery, visit.query));
  const title = visit.say('Divergences', 'Divergências');
  const body = (
    <>
      <h1>{title}</h1>
      <nav class="links">
        <a href="/v1/divergences.csv">{visit.say('Download CSV', 'Baixar CSV')}</a>
      </nav>
      <Card>
        <Divergences rows={items} />
      </Card>
      <Older page="/divergences" query={{}} next={next} />
    </>
  );
  return { title, section: '/statements', body };
};

/** The columns of anything that a statement shows about a payment. */
export function findingColumns<Row extends WithPayment & Pick<Finding, 'requestId' | 'tid' | 'amountCents'>>(
  { say, money }: Visit,
  shows: (row: Row) => string,
): Column<Row>[] {
  return [
    [
      say('Purchase', 'Compra'),
      ({ payment }) => (payment ? <a href={link(`/payments/${payment.id}`)}>{payment.purchaseId}</a> : '–'),
    ],
    [say('The statement shows', 'O extrato mostra'), shows],
    [say('Request id', 'Requisição'), ({ requestId }) => requestId],
    ['TID', ({ tid }) => tid],
    [say('Amount', 'Valor'), ({ amountCents }) => amountCents > 0 && money(amountCents), 'number'],
    [say('Payment now', 'Pagamento agora'), ({ payment }) => payment && <PaymentBadge payment={payment} />],
  ];
}

export function Divergences({ rows }: { rows: ListedDivergence[] }): VNode {
  const visit = useVisit();
  const { say } = visit;
  const columns: Column<ListedDivergence>[] = [
    ...findingColumns<ListedDivergence>(visit, ({ kind }) => divergenceWords(visit, kind).shows),
    [say('Case', 'Caso'), ({ isOpen }) => (isOpen ? say('open', 'aberto') : say('closed', 'fechado'))],
    [say('Found', 'Encontrada em'), ({ foundAt }) => <Time at={foundAt} />, 'number'],
  ];
  return <Table rows={rows} columns={columns} empty={say('None.', 'Nenhuma.')} />;
}
