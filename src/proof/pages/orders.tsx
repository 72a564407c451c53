import type { VNode } from 'preact';
import type { ProvenOrder } from '../../orders/checks/queries.ts';
import { listOrderDifferences } from '../../orders/checks/queries.ts';
import type { DayRange } from '../../platform/days.ts';
import { inWords } from '../../platform/message.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { Ledger, type LedgerLine } from '../../ui/ledger.tsx';
import { link, type Visit } from '../../ui/page.ts';
import { type Column, Time } from '../../ui/parts.tsx';
import type { Proof, ProofLack } from '../proof.ts';
import type { OrderSum } from '../rows.ts';
import { orderInWords, SUM_NAMES } from '../words.ts';
import { ErpExportForm } from './checks.tsx';
import { csvLink, dayColumn, rowsLink } from './period.tsx';
import { DIFFERENCES_SHOWN, Differences, WingCard } from './wing.tsx';

type Orders = NonNullable<Proof['orders']>;

export async function ordersCard(
  ctx: Runtime,
  visit: Visit,
  period: DayRange,
  orders: Orders,
): Promise<VNode> {
  const { say, money, number } = visit;
  const { sums, checkedAt, lacks, days } = orders;
  const line = (sum: OrderSum, note: string | false = false): LedgerLine => ({
    name: say(...SUM_NAMES[sum]),
    note,
    ...sums[sum],
    href: sums[sum].count > 0 ? rowsLink(period, sum) : undefined,
  });
  const problemOf = (lack: ProofLack, field: 'piedProblem' | 'erpProblem'): string | undefined => {
    const problem = days.findLast((day) => day.lacks.some((each) => each === lack) && day.check?.[field])
      ?.check?.[field];
    return problem ? inWords(visit, problem) : undefined;
  };
  const problems = {
    pied: problemOf('pied', 'piedProblem'),
    'erp-answer': problemOf('erp-answer', 'erpProblem'),
  };
  const needsExport = !ctx.systems.erp?.lookUp || lacks.some(({ lack }) => lack.startsWith('erp'));
  return (
    <WingCard wing="orders" period={period} proof={orders} problems={problems}>
      <div class="columns">
        <Ledger
          title={say("By PIED's totals", 'Pelos totais da PIED')}
          lines={[
            line('inErp', say('With no difference found.', 'Sem diferença encontrada.')),
            line(
              'dismissed',
              say('By a person, or taken back in PIED.', 'Por uma pessoa, ou desfeitos na PIED.'),
            ),
            line('waiting', say('On their way, or not yet checked.', 'A caminho, ou ainda não conferidos.')),
            line('differing'),
            { ...line('paid'), isTotal: true },
          ]}
        />
        <div>
          <p>
            {checkedAt ? (
              <>
                {say('Checked at', 'Conferido em')} <Time at={checkedAt} />
                {days.some(({ check }) => check && check.startedAt > checkedAt) &&
                  say(' or later', ' ou depois')}
              </>
            ) : (
              say('Never checked.', 'Nunca conferido.')
            )}
          </p>
          <p class="soft">
            {say(
              'An order counts on the day on which PIED first showed it paid.',
              'Um pedido conta no dia em que a PIED o mostrou pago pela primeira vez.',
            )}
          </p>
          {sums.backlog.count > 0 && (
            <p class="soft">
              <a href={rowsLink(period, 'backlog')}>{say(...SUM_NAMES.backlog)}</a>
              {say(
                ', paid before Vigia began, are counted apart:',
                ', pagos antes de o Vigia começar, são contados à parte:',
              )}{' '}
              {number(sums.backlog.count)}, {money(sums.backlog.cents)}.
            </p>
          )}
          {visit.may('orders') && <ErpExportForm period={period} isNeeded={needsExport} />}
        </div>
      </div>
      <Differences
        wing="orders"
        rows={await listOrderDifferences(ctx, period, DIFFERENCES_SHOWN)}
        count={orders.differences}
        columns={orderColumns(visit)}
        csv={csvLink('proof', period, 'differing')}
      />
    </WingCard>
  );
}

export function orderColumns(visit: Visit): Column<ProvenOrder>[] {
  const { say, money } = visit;
  function inErp({ erpCents, copies, kind }: ProvenOrder): VNode | string {
    if (erpCents === null) return say('not known', 'não se sabe');
    if (kind === 'cancelled') return <s>{money(erpCents)}</s>;
    return copies !== null && copies > 1 ? `${copies} × ${money(erpCents)}` : money(erpCents);
  }
  return [
    dayColumn(visit),
    [say('Order', 'Pedido'), ({ code }) => <a href={link(`/orders/${encodeURIComponent(code)}`)}>{code}</a>],
    [say('Result', 'Resultado'), (order) => orderInWords(visit, order)],
    ['PIED', ({ piedCents }) => piedCents !== null && money(piedCents), 'number'],
    ['ERP', inErp, 'number'],
  ];
}
