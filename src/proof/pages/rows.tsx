import type { VNode } from 'preact';
import { z } from 'zod';
import { listProvenOrders, readOrderDays } from '../../orders/checks/queries.ts';
import type { Movement } from '../../payments/movements/movements.ts';
import type { PaymentDay } from '../../payments/movements/queries.ts';
import type { DayRange } from '../../platform/days.ts';
import { periodQuery } from '../../platform/http/period.ts';
import { parseInput } from '../../platform/http/problem.ts';
import { identifier, serial } from '../../platform/http/route.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { signedMoney } from '../../ui/ledger.tsx';
import { type ConsolePage, type Visit } from '../../ui/page.ts';
import { Card, type Column, Table } from '../../ui/parts.tsx';
import { provenPeriod } from '../period.ts';
import { orderSumsOf } from '../proof.ts';
import type { OrderRow, OrderSum, PaymentLine } from '../rows.ts';
import {
  isOrderSum,
  movementsBehind,
  PAYMENT_LINES,
  proofSum,
  requireWingOf,
  withCustomers,
} from '../rows.ts';
import { movementInWords, SUM_NAMES } from '../words.ts';
import { DaysBehind } from './checks.tsx';
import { orderColumns } from './orders.tsx';
import { movementColumns } from './payments.tsx';
import { csvLink, periodTitle, proofLink, rowsLink } from './period.tsx';
import { readShownProof } from './read.ts';

const PAGE = 100;

const rowsQuery = periodQuery.extend({ sum: proofSum });

/** One page of the rows behind a sum, and how many there are in all. */
interface Listed {
  table: VNode;
  count: number;
  next: string | null;
}

export const rowsPage: ConsolePage = async (ctx, visit) => {
  const { say, number } = visit;
  const query = parseInput(rowsQuery, visit.query);
  const { sum } = query;
  const period = provenPeriod(visit, query);
  requireWingOf(visit.settings, sum);
  const { table, count, next } = isOrderSum(sum)
    ? await listOrders(ctx, visit, period, sum)
    : await listMovements(ctx, visit, period, sum);
  const title = `${say(...SUM_NAMES[sum])}, ${periodTitle(visit, period)}`;
  const body = (
    <>
      <h1>{title}</h1>
      <nav class="links">
        <a href={proofLink(period)}>← {say('Back to the proof', 'Voltar ao fechamento')}</a>
        <a href={csvLink('proof', period, sum)}>{say('Download CSV', 'Baixar CSV')}</a>
      </nav>
      <Card title={say(`Rows in all: ${number(count)}`, `Linhas ao todo: ${number(count)}`)}>{table}</Card>
      {next && (
        <a href={rowsLink(period, sum, next)} rel="next">
          {say('Next rows', 'Próximas linhas')} →
        </a>
      )}
    </>
  );
  return { title, section: '/proof', body };
};

async function listOrders(ctx: Runtime, visit: Visit, period: DayRange, sum: OrderSum): Promise<Listed> {
  const { say } = visit;
  const { cursor } = parseInput(z.object({ cursor: identifier(200).optional() }), visit.query);
  const orders = await listProvenOrders(ctx, period, { sum, afterCode: cursor, limit: PAGE + 1 });
  const rows = await withCustomers(ctx.db, orders.slice(0, PAGE));
  const customer: Column<OrderRow> = [
    say('Customer sent', 'Cliente enviado'),
    (order) => order.customer?.name,
  ];
  const columns: Column<OrderRow>[] = orderColumns(visit);
  return {
    table: <Table rows={rows} columns={columns.toSpliced(2, 0, customer)} empty={say('None.', 'Nenhum.')} />,
    count: orderSumsOf(await readOrderDays(ctx, period))[sum].count,
    next: orders.length > PAGE ? (rows.at(-1)?.code ?? null) : null,
  };
}

async function listMovements(
  ctx: Runtime,
  visit: Visit,
  period: DayRange,
  line: PaymentLine,
): Promise<Listed> {
  const { say } = visit;
  const { cursor = 0 } = parseInput(z.object({ cursor: serial.optional() }), visit.query);
  const { payments, daysBehind } = await readShownProof(ctx, period);
  const countOf = ({ sums, differences }: PaymentDay): number =>
    line === 'differences' ? differences : sums[line].count;
  const days = (payments?.days ?? []).map((day) => ({ day: day.day, count: countOf(day) }));
  const rows = await pageOfMovements(ctx, days, line, cursor);
  const count = days.reduce((sum, day) => sum + day.count, 0);
  const columns: Column<Movement>[] = [
    ...movementColumns<Movement>(visit, [
      say('Result', 'Resultado'),
      (movement) => movementInWords(visit, movement),
    ]),
    [
      say('In this sum', 'Nesta soma'),
      (movement) => <b>{signedMoney(visit, PAYMENT_LINES[line](movement))}</b>,
      'number',
    ],
  ];
  const table = (
    <>
      <DaysBehind count={daysBehind} />
      <Table rows={rows} columns={columns} empty={say('None.', 'Nenhum.')} />
    </>
  );
  return { table, count, next: count > cursor + PAGE ? String(cursor + PAGE) : null };
}

/** The rows after the first `skipped`. Each day's count says which days to read, and when to stop. It holds one batch at a time. */
async function pageOfMovements(
  ctx: Runtime,
  days: { day: string; count: number }[],
  line: PaymentLine,
  skipped: number,
): Promise<Movement[]> {
  const rows: Movement[] = [];
  let before = 0;
  for (const { day, count } of days) {
    const [start, end] = [Math.max(0, skipped - before), Math.min(count, skipped + PAGE - before)];
    before += count;
    if (start >= end) continue;
    let seen = 0;
    for await (const movements of movementsBehind(ctx, day, line)) {
      rows.push(...movements.slice(Math.max(0, start - seen), end - seen));
      seen += movements.length;
      if (seen >= end) break;
    }
  }
  return rows;
}
