import type { Acquirer } from './acquirer.ts';
import type { AlertChannel } from './alerts.ts';
import type { Erp, ErpColumns, ErpList } from './erp.ts';
import type { OrderSource } from './order-source.ts';
import type { StatementReader } from './statements.ts';

/** The outside systems of one installation. `cli/wiring.ts` chooses the adapter for each. */
export interface Systems {
  orderSource: OrderSource;
  /** Without one, paid orders wait in the queue. */
  erp: Erp | undefined;
  /** Without one, payments are off. */
  acquirer: Acquirer | undefined;
  /** The setting that turns payments on, for the message that says that they are off. */
  acquirerSetting: string;
  /** Files can be read even while payments are off. */
  statements: StatementReader;
  alertChannels: AlertChannel[];
  /** Reads an export of the ERP's sales. A file that cannot be read is refused with a `Problem`. */
  readErpList: (path: string, columns?: ErpColumns) => Promise<ErpList>;
}
