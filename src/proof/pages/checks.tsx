import type { VNode } from 'preact';
import type { CheckProgress } from '../../orders/checks/store.ts';
import { daysOfCheck } from '../../orders/checks/store.ts';
import type { DayRange } from '../../platform/days.ts';
import { actionName } from '../../platform/history/labels.ts';
import { MINUTE, plus } from '../../platform/time.ts';
import { link, useVisit } from '../../ui/page.ts';
import { PostForm } from '../../ui/post-form.tsx';
import { PROOF_LABELS, periodInWords } from '../words.ts';

export function CheckButton({ period: { from, to } }: { period: DayRange }): VNode | null {
  const { say, may, here, now } = useVisit();
  if (!may('orders') && !may('payments')) return null;
  return (
    <PostForm id="check" action={link('/proof/check')}>
      {Object.entries({ from, to, back: here, view: now.getTime() }).map(([name, value]) => (
        <input type="hidden" name={name} value={value} />
      ))}
      <button type="submit" class="primary">
        {actionName({ say }, PROOF_LABELS, 'check-proof')}
      </button>
    </PostForm>
  );
}

export function ErpExportForm({
  period: { from, to },
  isNeeded,
}: {
  period: DayRange;
  isNeeded: boolean;
}): VNode {
  const { say } = useVisit();
  const column = (name: string, label: string): VNode => (
    <input type="text" name={name} placeholder={label} aria-label={label} maxLength={100} />
  );
  return (
    <details class="unprinted" open={isNeeded}>
      <summary>{say('Check against an export from the ERP', 'Conferir com uma exportação do ERP')}</summary>
      <p class="soft">
        {say(
          "A CSV or a workbook, with PIED's code and the total of each sale. An order that it lacks counts as missing, so export up to today. Name the columns only if Vigia asks.",
          'Um CSV ou uma planilha, com o código da PIED e o total de cada venda. Um pedido que faltar nela conta como ausente, então exporte até hoje. Informe as colunas só se o Vigia pedir.',
        )}
      </p>
      <PostForm action={link('/proof/erp-export', { from, to })} encType="multipart/form-data">
        {/* The file is read as it comes, so the fields must come first. */}
        {column('codeColumn', say('Column of codes', 'Coluna dos códigos'))}
        {column('totalColumn', say('Column of totals', 'Coluna dos totais'))}
        <input type="file" name="file" required aria-label={say("The ERP's export", 'Exportação do ERP')} />
        <button type="submit">{say('Upload and check', 'Enviar e conferir')}</button>
      </PostForm>
    </details>
  );
}

const LATE_AFTER = MINUTE;

export function Progress({ check }: { check: CheckProgress }): VNode {
  const visit = useVisit();
  const { say, number, time, now } = visit;
  const { stage, done, total, nextPageAt, dueAt, startedAt, failures } = check;
  const days = periodInWords(visit, daysOfCheck(check));
  const counts = total === null ? '' : `: ${number(done)} ${say('of', 'de')} ${number(total)}`;
  const step =
    stage === 'listing'
      ? say("Step 1 of 2, reading PIED's orders", 'Etapa 1 de 2, lendo os pedidos da PIED')
      : say('Step 2 of 2, comparing orders with the ERP', 'Etapa 2 de 2, comparando os pedidos com o ERP');
  return (
    <div class="notice busy">
      <p>
        <b>{say(`Checking ${days}`, `Conferindo ${days}`)}</b>, {say('since', 'desde')} {time(startedAt)}.{' '}
        {step}
        {counts}.
      </p>
      <progress value={total ? done : undefined} max={total || undefined} aria-label={step} />
      {nextPageAt && nextPageAt > plus(now, LATE_AFTER) && (
        <p>
          {say(
            `PIED can be asked again at ${time(nextPageAt)}.`,
            `A PIED poderá ser consultada de novo em ${time(nextPageAt)}.`,
          )}
        </p>
      )}
      {failures > 0 && (
        <p>
          {say(
            'The ERP is not answering. Vigia tries again.',
            'O ERP não está respondendo. O Vigia tenta de novo.',
          )}
        </p>
      )}
      {dueAt && plus(dueAt, LATE_AFTER) < now && (
        <p>
          {say(
            `It has not moved since ${time(dueAt)}. Check that a dispatch worker is running.`,
            `Ela está parada desde ${time(dueAt)}. Verifique se há um processo dispatch rodando.`,
          )}
        </p>
      )}
    </div>
  );
}

export function DaysBehind({ count }: { count: number }): VNode | null {
  const { say, number } = useVisit();
  return count > 0 ? (
    <p class="notice busy">
      {say(
        `Payments are being added up again. Until that ends, their sums and verdicts may be out of date. Days left: ${number(count)}.`,
        `Os pagamentos estão sendo somados de novo. Até o fim, as somas e conclusões podem estar desatualizadas. Dias restantes: ${number(count)}.`,
      )}
    </p>
  ) : null;
}
