import type { VNode } from 'preact';
import type { Movement } from '../../payments/movements/movements.ts';
import { signOf } from '../../payments/movements/movements.ts';
import type { ListedDifference } from '../../payments/movements/queries.ts';
import { listPaymentDifferences } from '../../payments/movements/queries.ts';
import type { PaymentSum } from '../../payments/movements/sums.ts';
import { balanceOf, grossLines, statedBalanceLine, statementLines } from '../../payments/pages/totals.ts';
import { divergenceWords } from '../../payments/statements/divergence-case.ts';
import type { DayRange } from '../../platform/days.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { Ledger, type LedgerLine, signedMoney } from '../../ui/ledger.tsx';
import { link, type Visit } from '../../ui/page.ts';
import type { Column } from '../../ui/parts.tsx';
import type { Proof } from '../proof.ts';
import type { PaymentLine } from '../rows.ts';
import { statementTotalsOf } from '../view.ts';
import { MOVEMENT_NAMES, SUM_NAMES } from '../words.ts';
import { csvLink, dayColumn, rowsLink } from './period.tsx';
import { DIFFERENCES_SHOWN, Differences, WingCard } from './wing.tsx';

type Payments = NonNullable<Proof['payments']>;

/** Two columns that meet in the statement's gross: one leads to it from Vigia's record, and one goes on to the net. */
export async function paymentsCard(
  { db }: Runtime,
  visit: Visit,
  period: DayRange,
  payments: Payments,
): Promise<VNode> {
  const { say } = visit;
  const { sums, differences, unexplained } = payments;
  const rowsOf = (sum: PaymentLine & PaymentSum): string | undefined =>
    sums[sum].count > 0 ? rowsLink(period, sum) : undefined;
  const line = (sum: PaymentLine & PaymentSum, cents: number, note?: string): LedgerLine => ({
    name: say(...SUM_NAMES[sum]),
    note,
    count: sums[sum].count,
    cents,
    href: rowsOf(sum),
  });
  const differing = (name: string, count: number, cents: number): LedgerLine => ({
    name,
    count,
    cents,
    href: count > 0 ? '#payments-differences' : undefined,
  });
  const stated = statementTotalsOf(sums);
  const bridge = [
    ...grossLines(visit, sums, {
      charged: rowsOf('charged'),
      refunded: rowsOf('refunded'),
      chargedBack: rowsOf('chargedBack'),
    }),
    { name: say('Gross by Vigia', 'Bruto pelo Vigia'), cents: balanceOf(sums), isTotal: true },
    line(
      'awaited',
      -sums.awaitedNet.cents,
      say(
        'Recorded, and in no statement yet. A charge is taken off, and a refund added back.',
        'Registrados, e ainda fora dos extratos. Cobrança é subtraída, e estorno é somado.',
      ),
    ),
    differing(say('Differences to explain', 'Diferenças a explicar'), unexplained.count, unexplained.cents),
    differing(
      say('Differences explained', 'Diferenças explicadas'),
      differences - unexplained.count,
      payments.days.reduce((sum, { explainedCents }) => sum + explainedCents, 0),
    ),
    line(
      'voidedAtOnce',
      -sums.voidedAtOnce.cents,
      say('Sales that no file lists.', 'Vendas que nenhum extrato traz.'),
    ),
    sums.voidedAtOnce.count + sums.refundedAtOnce.count > 0 &&
      line('refundedAtOnce', sums.refundedAtOnce.cents),
    statedBalanceLine(visit, stated),
  ];
  const statement = statementLines(visit, stated, {
    charged: rowsOf('listedCharged'),
    refunded: rowsOf('listedRefunded'),
    chargedBack: rowsOf('listedChargedBack'),
    withoutFees: rowsOf('withoutFees'),
    fees: rowsOf('fees'),
    net: rowsOf('net'),
  });
  return (
    <WingCard wing="payments" period={period} proof={payments}>
      <div class="columns">
        <Ledger title={say("By Vigia's record", 'Pelo registro do Vigia')} lines={bridge} />
        <div>
          <Ledger
            title={say("By the acquirer's statement", 'Pelo extrato do adquirente')}
            lines={statement}
          />
          <p class="soft">
            {say(
              "Vigia's sales alone. A charge counts whole on the day of its purchase, whatever its instalments, and a refund on its own day.",
              'Só as vendas do Vigia. Uma cobrança conta inteira no dia da compra, mesmo parcelada, e um estorno no seu próprio dia.',
            )}
          </p>
          <nav class="links">
            <a href={link('/statements')}>{say('Statements', 'Extratos')}</a>
            <a href={csvLink('refunds', period)}>{say('Refunds as CSV', 'Estornos em CSV')}</a>
            <a href={csvLink('divergences', period)}>{say('Divergences as CSV', 'Divergências em CSV')}</a>
          </nav>
        </div>
      </div>
      <Differences
        wing="payments"
        rows={await listPaymentDifferences(db, period, DIFFERENCES_SHOWN)}
        count={differences}
        columns={[
          ...movementColumns<ListedDifference>(visit, [
            say('The statement shows', 'O extrato mostra'),
            ({ kind, cents }) => (
              <>
                {divergenceWords(visit, kind).shows}
                {cents === 0 && (
                  <div class="soft">
                    {say('This no longer changes the sums.', 'Isso já não altera as somas.')}
                  </div>
                )}
              </>
            ),
          ]),
          [say('Difference', 'Diferença'), ({ cents }) => signedMoney(visit, cents), 'number'],
        ]}
        scopeOf={({ day, kind, sales }) => `${day}-${kind}-${sales}`}
        csv={csvLink('proof', period, 'differences')}
      />
    </WingCard>
  );
}

type Sides = Pick<
  Movement,
  'day' | 'type' | 'requestId' | 'paymentId' | 'purchaseId' | 'recordedCents' | 'listedCents'
>;

export function movementColumns<Row extends Sides>(visit: Visit, result: Column<Row>): Column<Row>[] {
  const { say } = visit;
  return [
    dayColumn(visit),
    [
      say('Purchase', 'Compra'),
      ({ paymentId, purchaseId, requestId, type }) => (
        <>
          {paymentId ? <a href={link(`/payments/${paymentId}`)}>{purchaseId}</a> : requestId}
          <div class="soft">{say(...MOVEMENT_NAMES[type])}</div>
        </>
      ),
    ],
    result,
    ['Vigia', (row) => signedMoney(visit, signOf(row) * row.recordedCents), 'number'],
    [say('Statement', 'Extrato'), (row) => signedMoney(visit, signOf(row) * row.listedCents), 'number'],
  ];
}
