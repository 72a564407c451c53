import { readOrderSettings, readWatchdogSettings } from './orders.ts';
import { readPaymentSettings } from './payments.ts';
import { readCalendar, readProcessSettings, readRetention, readStoreSettings } from './platform.ts';
import { type Environment, type Reader, readEnvironment } from './reader.ts';
import { readTimings } from './timings.ts';
import { readWebSettings } from './web.ts';

/** The settings that belong to no adapter, as the functions that read them give them. Durations are milliseconds. */
export type BaseSettings = ReturnType<typeof readSettings>;

export interface Settings extends BaseSettings {
  /** Which outside systems are set up. The wiring decides each, and everything else reads it here. */
  has: { orderApi: boolean; erp: boolean; lookup: boolean; acquirer: boolean };
  alertRoutes: AlertRoute[];
}

/** Which alerts one channel gets. The channel itself, with its address, is among the systems. */
export interface AlertRoute {
  /** In the outbox, the log and Bull Board, so it holds no token. */
  name: string;
  about: readonly ('fleet' | 'payments' | 'orders')[];
  /** It keeps an alert open until it is told of that case's end. So it gets every closing, and no digest or merged alert. */
  isPager: boolean;
}

export type Locale = Settings['locale'];

/** Only the calendar and the watchdog's rulers, which need no store. */
export function loadTimeSettings(environment: Environment): Pick<BaseSettings, 'calendar' | 'watchdog'> {
  return readEnvironment(environment, (reader) => ({
    calendar: readCalendar(reader),
    watchdog: readWatchdogSettings(reader),
  }));
}

export function readSettings(reader: Reader) {
  const { onHeroku, ...ofProcess } = readProcessSettings(reader);
  const stores = readStoreSettings(reader, onHeroku);
  const web = readWebSettings(reader, onHeroku);
  const calendar = readCalendar(reader);
  const orders = readOrderSettings(reader, calendar.zone);
  const payments = readPaymentSettings(reader);
  return {
    ...ofProcess,
    ...stores,
    web,
    calendar,
    ...orders,
    watchdog: readWatchdogSettings(reader),
    ...payments,
    timings: readTimings(reader, {
      paymentDeadline: payments.payments.deadline,
      silentPollInterval: orders.poll.silentInterval,
    }),
    ...readRetention(reader),
  };
}
