import type { VNode } from 'preact';
import { listSome, type Text } from '../../platform/language.ts';
import { plus } from '../../platform/time.ts';
import { type ConsolePage, link, useVisit } from '../../ui/page.ts';
import { Card, type Column, Table, Time } from '../../ui/parts.tsx';
import { PostForm } from '../../ui/post-form.tsx';
import { latestStatements, latestUnapplied, pageOfDivergences } from '../statements/queries.ts';
import { TRIAL_KEPT_FOR, type Upload } from '../statements/uploads.ts';
import { Divergences } from './divergences.tsx';
import { appliedOrNot, uploadState } from './statement.tsx';
import { PeriodForm } from './wrongful-charges.tsx';

export const statementsPage: ConsolePage = async ({ db, systems }, visit) => {
  const { say, number, now } = visit;
  const [files, unapplied] = [
    await latestStatements(db, 50),
    await latestUnapplied(db, plus(now, -TRIAL_KEPT_FOR), 10),
  ];
  const { items: divergences } = await pageOfDivergences(db, { limit: 10 });
  const title = say('Statements', 'Extratos');
  const uploadColumns: Column<Upload>[] = [
    [say('File', 'Arquivo'), ({ id, name }) => <a href={link(`/statements/${id}`)}>{name}</a>],
    [say('Now', 'Situação'), (upload) => uploadState(visit, upload)],
    [say('Came', 'Chegou em'), ({ receivedAt }) => <Time at={receivedAt} />, 'number'],
  ];
  const fileColumns: Column<(typeof files)[number]>[] = [
    [
      say('File', 'Arquivo'),
      ({ name, uploadId }) => (uploadId ? <a href={link(`/statements/${uploadId}`)}>{name}</a> : name),
    ],
    [
      say('Covers', 'Cobre'),
      ({ covers }) => listSome(visit, covers.map(visit.day), 2) || say('no whole day', 'nenhum dia inteiro'),
    ],
    [say('By', 'Por'), ({ appliedBy }) => appliedBy ?? say('the daily fetch', 'busca diária')],
    [say('Read', 'Lido em'), ({ appliedAt }) => <Time at={appliedAt} />],
    [say('Result', 'Resultado'), ({ nothingNew }) => appliedOrNot(visit, nothingNew)],
    [say('Sales', 'Vendas'), ({ sales }) => number(sales), 'number'],
    [say('Matched', 'Com pagamento'), ({ matched }) => number(matched), 'number'],
    [say('Divergences', 'Divergências'), (file) => number(file.divergences), 'number'],
  ];

  const body = (
    <>
      <h1>{title}</h1>
      <div class="columns">
        {visit.may('payments') && <UploadCard takes={systems.statements.takes} />}
        <Card title={say('Report of wrongful charges', 'Relatório de cobranças indevidas')}>
          <p class="soft">
            {say(
              'For the regulator, by the day on which each was found. With no dates, all of them.',
              'Para o regulador, pelo dia em que cada uma foi descoberta. Sem datas, todas.',
            )}
          </p>
          <PeriodForm />
        </Card>
      </div>
      {unapplied.length > 0 && (
        <Card title={say('Not applied', 'Não aplicados')}>
          <Table rows={unapplied} columns={uploadColumns} empty="" />
        </Card>
      )}
      <Card title={say('Latest divergences', 'Últimas divergências')}>
        <Divergences rows={divergences} />
        <nav class="links">
          <a href={link('/divergences')}>{say('All divergences', 'Todas as divergências')} →</a>
          <a href="/v1/divergences.csv">{say('Divergences as CSV', 'Divergências em CSV')}</a>
          <a href="/v1/refunds.csv">{say('Refunds as CSV', 'Estornos em CSV')}</a>
        </nav>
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
};

function UploadCard({ takes }: { takes: Text }): VNode {
  const { say, now } = useVisit();
  const view = String(now.getTime());
  return (
    <Card title={say('Upload a statement', 'Enviar um extrato')}>
      <p class="soft">
        {say(`${takes.en}. Sending one twice does no harm.`, `${takes.ptBR}. Enviar duas vezes não faz mal.`)}
      </p>
      <PostForm action={link('/statements', { view })} encType="multipart/form-data">
        <input type="file" name="file" required aria-label={say('Statement file', 'Arquivo do extrato')} />
        <button type="submit" class="primary">
          {say('Upload', 'Enviar')}
        </button>
        <button type="submit" formAction={link('/statements', { view, trial: '1' })}>
          {say('Try it first', 'Simular antes')}
        </button>
      </PostForm>
    </Card>
  );
}
