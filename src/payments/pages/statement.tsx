import type { VNode } from 'preact';
import { pageQuery } from '../../platform/http/paging.ts';
import { parseInput } from '../../platform/http/problem.ts';
import { listSome } from '../../platform/language.ts';
import { inWords } from '../../platform/message.ts';
import { Ledger } from '../../ui/ledger.tsx';
import { type ConsolePage, link, useVisit, type Visit } from '../../ui/page.ts';
import { Card, Fields, Older, Table, Time } from '../../ui/parts.tsx';
import { PostForm } from '../../ui/post-form.tsx';
import { divergenceWords } from '../statements/divergence-case.ts';
import { type ChangeKind, isDivergence } from '../statements/finding.ts';
import { type ListedFinding, pageOfFindings } from '../statements/queries.ts';
import { originalOf, type Reconciliation, resultOf, unknownRowOf } from '../statements/result.ts';
import { uploadParams } from '../statements/routes.ts';
import { getUpload, isFileKept, isFinished, type Upload } from '../statements/uploads.ts';
import { findingColumns } from './divergences.tsx';
import { statementLines } from './totals.ts';

export function appliedOrNot({ say }: Visit, nothingNew: boolean): string {
  return nothingNew
    ? say('Nothing new; nothing was changed', 'Nada de novo; nada foi alterado')
    : say('Applied', 'Aplicado');
}

export function uploadState(visit: Visit, { state, isTrial, attempts, result }: Upload): string {
  const { say } = visit;
  if (state === 'failed') return say('Refused; nothing was changed', 'Recusado; nada foi alterado');
  if (result?.nothingNew) return appliedOrNot(visit, true);
  if (state === 'applying') return say('Being applied', 'Sendo aplicado');
  if (state !== 'done')
    return attempts > 0
      ? say('Being read', 'Sendo lido')
      : say('Waiting for a worker', 'Aguardando a vez de ser lido');
  if (!result) return say('Already applied; nothing was changed', 'Já aplicado; nada foi alterado');
  return isTrial
    ? say('A trial; nothing was changed', 'Simulação; nada foi alterado')
    : appliedOrNot(visit, false);
}

export const statementPage: ConsolePage = async (ctx, visit) => {
  const { db } = ctx;
  const { say } = visit;
  const upload = await getUpload(ctx, parseInput(uploadParams, visit.params).id);
  const { id, name, operator, receivedAt, isTrial, problem } = upload;
  const result = upload.state === 'done' && (await resultOf(db, upload, 0));
  const original = result && (await originalOf(db, upload));
  const { items, next } = await pageOfFindings(db, id, parseInput(pageQuery, visit.query));

  const body = (
    <>
      <h1>{name}</h1>
      {problem && (
        <p class="notice bad" role="alert">
          {inWords(visit, problem.message)}
        </p>
      )}
      {result && !result.repeated && !result.nothingNew && <Notice result={result} />}
      {result && !result.repeated && result.nothingNew && (
        <p class="notice plain" role="status">
          {say(
            'Earlier files had shown all that this one shows, so nothing was changed. It may be a copy under a new date: see which day it covers.',
            'Arquivos anteriores já tinham mostrado tudo o que este mostra, então nada foi alterado. Ele pode ser uma cópia com outra data: veja que dia ele cobre.',
          )}
        </p>
      )}
      {result && result.repeated && (
        <p class="notice plain" role="status">
          {say(
            'This file was already applied, so nothing was changed.',
            'Este arquivo já tinha sido aplicado, então nada foi alterado.',
          )}{' '}
          {original &&
            original.operator &&
            say(
              `${original.operator} sent it at ${visit.time(original.receivedAt)}. `,
              `${original.operator} o enviou em ${visit.time(original.receivedAt)}. `,
            )}
          {original && (
            <a href={link(`/statements/${original.id}`)}>
              {say('See what it changed then.', 'Veja o que ele alterou.')}
            </a>
          )}
        </p>
      )}
      <div class="columns">
        <Card>
          <Fields
            of={[
              [say('Now', 'Situação'), uploadState(visit, upload)],
              [say('By', 'Por'), operator ?? say('the daily fetch', 'busca diária')],
              [say('Came', 'Chegou em'), <Time at={receivedAt} />],
              [
                say('Covers', 'Cobre'),
                result &&
                  (listSome(visit, result.covers.map(visit.day), 7) ||
                    say('no whole day', 'nenhum dia inteiro')),
              ],
            ]}
          />
          {isTrial && result && !result.repeated && visit.may('payments') && (await isFileKept(db, id)) && (
            <PostForm action={link(`/statements/${id}/apply`)}>
              <input type="hidden" name="back" value={link(`/statements/${id}`)} />
              <input type="hidden" name="view" value={visit.now.getTime()} />
              <button type="submit" class="primary">
                {say('Apply this file', 'Aplicar este arquivo')}
              </button>
            </PostForm>
          )}
        </Card>
        {result && <Totals result={result} />}
      </div>
      {upload.result && (
        <Card title={findingsTitle(visit, upload)}>
          <Table
            rows={items}
            columns={findingColumns<ListedFinding>(visit, (finding) => findingWords(visit, finding))}
            empty={say('Nothing: it agrees with the record.', 'Nada: ele confere com o registro.')}
          />
        </Card>
      )}
      <Older page={`/statements/${id}`} query={{}} next={next} />
    </>
  );
  return { title: name, section: '/statements', body, live: !isFinished(upload) };
};

function findingsTitle({ say }: Visit, { isTrial, result }: Upload): string {
  if (isTrial) return say('What it would change', 'O que ele alteraria');
  return result?.nothingNew
    ? say('What it shows again', 'O que ele repete')
    : say('What it changed', 'O que ele alterou');
}

function Totals({ result: { totals } }: { result: Reconciliation }): VNode {
  const visit = useVisit();
  const { say, money, number } = visit;
  const title = say('Totals', 'Totais');
  if (!totals)
    return (
      <Card title={title}>
        <p>
          {say(
            'This file was applied before Vigia kept amounts. Upload it again to have its totals, here and in the proof.',
            'Este arquivo foi aplicado antes de o Vigia guardar valores. Envie-o de novo para ter os totais, aqui e no fechamento.',
          )}
        </p>
      </Card>
    );
  const foreign = `${number(totals.foreign.count)}, ${money(totals.foreign.cents)}`;
  return (
    <Card title={title}>
      <Ledger
        title={say("Vigia's sales in this file", 'Vendas do Vigia neste arquivo')}
        lines={statementLines(visit, totals)}
      />
      {totals.foreign.count > 0 && (
        <p class="soft">
          {say(
            `Sales of other channels, which are not counted: ${foreign}.`,
            `Vendas de outros canais, que ficam fora da conta: ${foreign}.`,
          )}
        </p>
      )}
    </Card>
  );
}

function Notice({ result }: { result: Reconciliation }): VNode {
  const { say, number } = useVisit();
  const always: [string, number][] = [
    [say('Sales', 'Vendas'), result.sales],
    [say('Matched', 'Com pagamento'), result.matched],
    [say('Of other channels', 'De outros canais'), result.foreign],
    [say('Divergences', 'Divergências'), result.divergenceCount],
  ];
  const others: [string, number][] = [
    [
      say('Payments cancelled as never charged', 'Pagamentos cancelados por nunca terem sido cobrados'),
      result.cancelled,
    ],
    [
      say('Cancellations and chargebacks of payments', 'Cancelamentos e chargebacks de pagamentos'),
      result.reversals,
    ],
    [
      say(
        'Cancellations and chargebacks that name no sale',
        'Cancelamentos e chargebacks sem venda identificada',
      ),
      result.unnamedReversals,
    ],
    [say('Rows of unknown status', 'Linhas com status desconhecido'), result.unknownRowCount],
  ];
  const notable = others.filter(([, count]) => count > 0);
  return (
    <p class={`notice ${result.divergenceCount > 0 || notable.length > 0 ? 'warn' : 'good'}`} role="status">
      {[...always, ...notable].map(([what, count]) => `${what}: ${number(count)}.`).join(' ')}
    </p>
  );
}

function findingWords(visit: Visit, finding: ListedFinding): string {
  if (isDivergence(finding)) return divergenceWords(visit, finding.kind).shows;
  const { say } = visit;
  const { line, status } = unknownRowOf(finding.detail);
  const words: Record<ChangeKind, string> = {
    'never-charged': say(
      'no sale, so the payment whose outcome was unknown is cancelled',
      'nenhuma venda, então o pagamento sem resultado é cancelado',
    ),
    cancellation: say(
      'a cancellation, which is written on the payment',
      'um cancelamento, que é registrado no pagamento',
    ),
    chargeback: say(
      'a chargeback, which is written on the payment',
      'um chargeback, que é registrado no pagamento',
    ),
    'chargeback-undone': say('that a chargeback was undone', 'que um chargeback foi revertido'),
    ask: say(
      'a cancellation, about which the acquirer is asked',
      'um cancelamento, sobre o qual o adquirente é consultado',
    ),
    'absence-explained': say(
      'a sale that was missing, so its case is closed',
      'uma venda que faltava, então o caso é fechado',
    ),
    'unknown-status': say(
      `the unknown status "${status}", on line ${line}`,
      `o status desconhecido "${status}", na linha ${line}`,
    ),
    'unnamed-reversal': say(
      "a cancellation or chargeback that names no sale; look it up in the acquirer's portal",
      'um cancelamento ou chargeback sem venda identificada; procure-o no portal do adquirente',
    ),
  };
  return words[finding.kind as ChangeKind];
}
