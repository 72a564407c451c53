import type { VNode } from 'preact';
import { causeName } from '../../platform/history/labels.ts';
import { sendDownload } from '../../platform/http/response.ts';
import { periodAsked } from '../../ui/filters.tsx';
import type { Mount } from '../../ui/kit.ts';
import { type ConsolePage, link, useVisit } from '../../ui/page.ts';
import { Card, type Column, Table, Tile, Time } from '../../ui/parts.tsx';
import { PAYMENT_LABELS } from '../labels.ts';
import {
  latestWrongfulCharges,
  totalWrongfulCharges,
  type WrongfulCharge,
} from '../refunds/wrongful-charges.ts';
import { exportWrongfulCharges, reportQuery } from '../statements/report.ts';

const LISTED = 200;

export function PeriodForm(): VNode {
  const { say, query } = useVisit();
  const { from, to } = query as Record<string, string>;
  return (
    <form action={link('/wrongful-charges')}>
      <input type="date" name="from" value={from} aria-label={say('From', 'De')} />
      <input type="date" name="to" value={to} aria-label={say('To', 'Até')} />
      <button type="submit">{say('Show', 'Mostrar')}</button>
      <button type="submit" formAction={link('/wrongful-charges.csv')}>
        {say('Download CSV', 'Baixar CSV')}
      </button>
    </form>
  );
}

export const wrongfulChargesPage: ConsolePage = async ({ db, settings }, visit) => {
  const { say, money, number, now } = visit;
  const title = say('Wrongful charges', 'Cobranças indevidas');
  const period = periodAsked(visit);
  const view = (content: VNode): Awaited<ReturnType<ConsolePage>> => ({
    title,
    section: '/statements',
    body: (
      <>
        <h1>{title}</h1>
        <PeriodForm />
        {content}
      </>
    ),
  });
  if (!period)
    return view(
      <p class="notice bad" role="alert">
        {say(
          'Give two dates, the first not after the last.',
          'Informe duas datas, e a primeira não pode ser depois da última.',
        )}
      </p>,
    );

  const [totals, charges] = [
    await totalWrongfulCharges(db, visit, period),
    await latestWrongfulCharges(db, settings, period, LISTED),
  ];
  const standing = ({ refundedAt, refundBy }: WrongfulCharge): VNode => {
    const isLate = (refundedAt ?? now) > refundBy;
    const words = refundedAt
      ? isLate
        ? say('refunded late', 'estornada com atraso')
        : say('refunded', 'estornada')
      : isLate
        ? say('overdue', 'fora do prazo')
        : say('owed', 'a estornar');
    return <span class={`badge ${isLate ? 'bad' : refundedAt ? 'good' : 'warn'}`}>{words}</span>;
  };
  const columns: Column<WrongfulCharge>[] = [
    [
      say('Purchase', 'Compra'),
      ({ paymentId, purchaseId }) => <a href={link(`/payments/${paymentId}`)}>{purchaseId}</a>,
    ],
    [say('Why', 'Causa'), ({ cause }) => causeName(visit, PAYMENT_LABELS, cause)],
    ['TID', ({ tid }) => tid],
    [say('Amount', 'Valor'), ({ amountCents }) => money(amountCents), 'number'],
    [say('Found', 'Descoberta em'), ({ foundAt }) => <Time at={foundAt} />, 'number'],
    [say('Refund due', 'Prazo de estorno'), ({ refundBy }) => <Time at={refundBy} />, 'number'],
    [say('Now', 'Situação'), standing],
  ];
  return view(
    <>
      <div class="tiles">
        <Tile title={say('Found', 'Descobertas')} value={money(totals.cents)}>
          <p>{say(`Charges: ${number(totals.count)}`, `Cobranças: ${number(totals.count)}`)}</p>
        </Tile>
        <Tile
          title={say('Still owed', 'A estornar')}
          value={money(totals.owedCents)}
          tone={totals.owed > 0 ? 'warn' : 'good'}
        >
          <p>{say(`Charges: ${number(totals.owed)}`, `Cobranças: ${number(totals.owed)}`)}</p>
        </Tile>
        <Tile
          title={say('Past their term', 'Fora do prazo')}
          value={number(totals.late)}
          tone={totals.late > 0 ? 'bad' : 'good'}
        />
        <Tile title={say('Duplicates', 'Duplicidades')} value={number(totals.duplicates)} />
      </div>
      <Card>
        <Table rows={charges} columns={columns} empty={say('None on these days.', 'Nenhuma nestes dias.')} />
        {totals.count > LISTED && (
          <p class="soft">
            {say(
              `These are ${LISTED}, the owed ones first. The CSV has them all.`,
              `Estas são ${LISTED}, começando pelas devidas. O CSV tem todas.`,
            )}
          </p>
        )}
      </Card>
    </>,
  );
};

/** With days that make no period, the page is shown in place of the file. */
export const mountWrongfulChargesCsv: Mount = (app, ctx, kit) => {
  app.get(link('/wrongful-charges.csv'), async (request, response) => {
    const visit = kit.visitOf(request, response, link('/wrongful-charges'));
    const { data: days } = reportQuery.safeParse(visit.query);
    const { name } = kit.operatorOf(response);
    if (days) return sendDownload(response, await exportWrongfulCharges(ctx, days, name));
    kit.show(response.status(400), visit, await wrongfulChargesPage(ctx, visit));
  });
};
