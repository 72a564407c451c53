import type { Generated } from 'kysely';
import type { CasesTable, HistoryTable, OutboxTable, TalliesTable } from './tables/core.ts';
import type { InboxTable, PiedCallsTable, PollsTable, SilencesTable } from './tables/intake.ts';
import type { DispatchControlTable, OrdersTable } from './tables/orders.ts';
import type { PaymentsTable, SalesTable, StockTable } from './tables/payments.ts';
import type { DivergencesTable, ExpectedStatementsTable, StatementsTable } from './tables/statements.ts';

export * from './tables/core.ts';
export * from './tables/intake.ts';
export * from './tables/orders.ts';
export * from './tables/payments.ts';
export * from './tables/statements.ts';

export interface Tables {
  inbox: InboxTable;
  orders: OrdersTable;
  dispatchControl: DispatchControlTable;
  piedCalls: PiedCallsTable;
  history: HistoryTable;
  cases: CasesTable;
  outbox: OutboxTable;
  duties: { name: string; dueAt: Date | null };
  polls: PollsTable;
  pollItems: { pollId: number; key: string; changedAt: Date | null };
  watchdog: { singleton: Generated<boolean>; watchingSince: Date; lastRunAt: Date };
  silences: SilencesTable;
  webhookHours: { hour: Date; count: number };
  tallies: TalliesTable;
  stock: StockTable;
  payments: PaymentsTable;
  sales: SalesTable;
  statements: StatementsTable;
  coveredDays: { day: string; coveredAt: Date };
  expectedStatements: ExpectedStatementsTable;
  divergences: DivergencesTable;
}
