import type { VNode } from 'preact';
import { divergenceWords } from '../../../cases/wording/statements.ts';
import { listSome } from '../../../core/messages.ts';
import type { Context } from '../../../platform/context.ts';
import type { Reconciliation } from '../../../statements/apply.ts';
import { latestDivergences, latestStatements } from '../../../statements/queries.ts';
import { link, useVisit, type View, type Visit } from '../page.ts';
import { Card, type Column, Table, Time } from '../parts.tsx';

const LISTED = 50;

export async function statementsPage({ db }: Context, visit: Visit, applied?: Reconciliation): Promise<View> {
  const { say, number, money } = visit;
  const [files, divergences] = [await latestStatements(db, LISTED), await latestDivergences(db, LISTED)];
  const title = say('Statements', 'Extratos');
  const fileColumns: Column<(typeof files)[number]>[] = [
    [say('File', 'Arquivo'), ({ name }) => name],
    [
      say('Covers', 'Cobre'),
      ({ covers }) => listSome(visit, covers, 2) || say('no whole day', 'nenhum dia inteiro'),
      'wide',
    ],
    [say('By', 'Por'), ({ appliedBy }) => appliedBy ?? say('the daily fetch', 'busca diária'), 'wide'],
    [say('Applied', 'Aplicado em'), ({ appliedAt }) => <Time at={appliedAt} />, 'wide'],
    [say('Sales', 'Vendas'), ({ sales }) => number(sales), 'number'],
    [say('Matched', 'Conferidas'), ({ matched }) => number(matched), 'number wide'],
    [say('Divergences', 'Divergências'), (file) => number(file.divergences), 'number'],
  ];
  const divergenceColumns: Column<(typeof divergences)[number]>[] = [
    [
      say('Request id', 'Requisição'),
      ({ requestId, paymentId }) =>
        paymentId ? <a href={link(`/payments/${paymentId}`)}>{requestId}</a> : requestId,
    ],
    [say('The statement shows', 'O extrato mostra'), ({ kind }) => divergenceWords(visit, kind).shows],
    [say('Amount', 'Valor'), ({ amountCents }) => money(amountCents), 'number wide'],
    [say('Found', 'Encontrada em'), ({ foundAt }) => <Time at={foundAt} />, 'number wide'],
  ];

  const body = (
    <>
      <h1>{title}</h1>
      {applied && <Applied result={applied} />}
      <div class="columns">
        <Card title={say('Upload a statement', 'Enviar um extrato')}>
          <p class="soft">
            {say(
              'A CIELO03 file, or the portal’s “Detalhado de vendas”. Sending one twice does no harm.',
              'Um arquivo CIELO03, ou o “Detalhado de vendas” do portal. Enviar duas vezes não faz mal.',
            )}
          </p>
          <form method="post" action={link('/statements')} encType="multipart/form-data">
            <input
              type="file"
              name="file"
              required
              aria-label={say('Statement file', 'Arquivo do extrato')}
            />
            <button type="submit" class="primary">
              {say('Upload', 'Enviar')}
            </button>
          </form>
        </Card>
        <Card title={say('Report of wrongful charges', 'Relatório de cobranças indevidas')}>
          <p class="soft">
            {say(
              'For the regulator, by the day on which each was found. With no dates, all of them.',
              'Para o regulador, pelo dia em que cada uma foi descoberta. Sem datas, todas.',
            )}
          </p>
          <form action="/v1/reports/wrongful-charges.csv">
            <input type="date" name="from" aria-label={say('From', 'De')} />
            <input type="date" name="to" aria-label={say('To', 'Até')} />
            <button type="submit">{say('Download CSV', 'Baixar CSV')}</button>
          </form>
        </Card>
      </div>
      <Card title={say('Latest divergences', 'Últimas divergências')}>
        <Table rows={divergences} columns={divergenceColumns} empty={say('None.', 'Nenhuma.')} />
      </Card>
      <Card title={say('Latest files', 'Últimos arquivos')}>
        <Table
          rows={files}
          columns={fileColumns}
          empty={say('No file has been applied.', 'Nenhum arquivo foi aplicado.')}
        />
      </Card>
    </>
  );
  return { title, section: '/statements', body };
}

function Applied({
  result: { sales, matched, foreign, divergenceCount, repeated },
}: {
  result: Reconciliation;
}): VNode {
  const { say, number } = useVisit();
  return (
    <p class={`notice ${divergenceCount > 0 ? 'warn' : 'good'}`} role="status">
      {say(
        `Sales: ${number(sales)}. Matched: ${number(matched)}. Of other channels: ${number(foreign)}. Divergences: ${number(divergenceCount)}.`,
        `Vendas: ${number(sales)}. Conferidas: ${number(matched)}. De outros canais: ${number(foreign)}. Divergências: ${number(divergenceCount)}.`,
      )}
      {repeated && say(' This file was applied before.', ' Este arquivo já tinha sido aplicado.')}
    </p>
  );
}
