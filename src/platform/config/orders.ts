import { DAY, HOUR, MINUTE } from '../time.ts';
import { amountOf, duration, httpUrl, instant, integer, tokens } from './formats.ts';
import type { Reader } from './reader.ts';

export function readOrderSettings({ read }: Reader, zone: string) {
  const pied = read('pied', {
    PIED_WEBHOOK_SECRET: {
      format: tokens,
      meaning: "A list of secrets that PIED's webhook may send. Without it, every webhook is refused.",
    },
    PIED_GATE_PRIMEIRA_CAPTURA_DESDE: {
      format: instant(zone),
      meaning:
        'An order that is already paid when Vigia first sees it is sent only if it was created after this date (00:00, business time) or ISO instant. Without it, no such order is sent.',
    },
    // 7 days: spans an outage over a long weekend, and never reaches the old backlog.
    PIED_GATE_PRIMEIRA_CAPTURA_JANELA_DIAS: {
      format: amountOf(DAY, 3650),
      default: '7',
      meaning: 'Such an order must also be at most this many days old.',
    },
    // Half of the 60 s of processing an hour that PIED allows.
    PIED_API_BUDGET: {
      format: duration('1h'),
      default: '30s',
      meaning: 'How long Vigia may spend in calls to PIED each hour. PIED allows 60 s.',
    },
    PIED_POLL_INTERVAL: { format: duration(), default: '6h', meaning: 'The longest time between two polls.' },
    PIED_POLL_INTERVAL_SILENT: {
      format: duration(),
      meaning:
        'The time between polls while the webhook is silent, and the longest wait before a failed poll is tried again. Without it, the budget sets the pace.',
    },
    BATCH_RATE_LIMIT: {
      format: integer(1, 1_000_000),
      default: '1000',
      meaning: 'Batches of events a second, for `normalize` and for `upsert`.',
    },
  });
  const erp = read('erp', {
    // 20 s: a call in flight ends inside the 30 s that Heroku gives a process to stop.
    ERP_TIMEOUT: {
      format: duration('5m'),
      default: '20s',
      meaning: 'The wait for one answer. Keep it under the 27 s that a stopping process waits.',
    },
    ERP_RATE_LIMIT: {
      format: integer(1, 1_000_000),
      default: '5',
      meaning: 'Calls of any kind in any second, across the fleet.',
    },
    ERP_CONCURRENCY: {
      format: integer(1, 1000),
      default: '4',
      meaning: 'Orders in hand at once, in each `dispatch` process.',
    },
  });
  return {
    pied: { webhookSecrets: pied.PIED_WEBHOOK_SECRET ?? [], budget: pied.PIED_API_BUDGET },
    gate: {
      floor: pied.PIED_GATE_PRIMEIRA_CAPTURA_DESDE,
      window: pied.PIED_GATE_PRIMEIRA_CAPTURA_JANELA_DIAS,
    },
    poll: {
      interval: pied.PIED_POLL_INTERVAL,
      // With no interval set, the budget sets the pace during a silence, and ten minutes is only the longest backoff.
      isPaced: pied.PIED_POLL_INTERVAL_SILENT === undefined,
      silentInterval: pied.PIED_POLL_INTERVAL_SILENT ?? 10 * MINUTE,
    },
    batchRateLimit: pied.BATCH_RATE_LIMIT,
    erp: { timeout: erp.ERP_TIMEOUT, rateLimit: erp.ERP_RATE_LIMIT, concurrency: erp.ERP_CONCURRENCY },
  };
}

export function readWatchdogSettings({ read }: Reader) {
  const env = read('watchdog', {
    // 3: an order paid as an outage begins must be in the ERP within four minutes.
    PIED_WATCHDOG_PROBE_AFTER: {
      format: duration('70d'),
      default: '3m',
      meaning: 'After this long with no webhook, at any hour, Vigia polls for missed orders.',
    },
    // 45: the longest normal gap on record is 37 minutes.
    PIED_WATCHDOG_LIMITE_MIN_COMERCIAL: {
      format: amountOf(MINUTE, 1_000_000),
      default: '45',
      meaning: 'Minutes of silence inside business hours that raise an alert.',
    },
    PIED_WATCHDOG_LIMITE_HORAS: {
      format: amountOf(HOUR, 100_000),
      default: '24',
      meaning: 'Hours of silence on business days that raise an alert. Both limits take fractions.',
    },
    PIED_WATCHDOG_INTERVAL: {
      format: duration('1d'),
      default: '5m',
      meaning: 'How often those limits are checked.',
    },
  });
  const { HEARTBEAT_URL } = read('alerts', {
    HEARTBEAT_URL: {
      format: httpUrl(),
      meaning:
        'It gets a GET every `PIED_WATCHDOG_INTERVAL`. Point it at a monitor that alerts when the calls stop.',
    },
  });
  const probeAfter = env.PIED_WATCHDOG_PROBE_AFTER;
  return {
    interval: env.PIED_WATCHDOG_INTERVAL,
    probeAfter,
    // How long after a change its webhook may come. A sandbox, which looks sooner, waits less for that too.
    webhookDelay: probeAfter < 3 * MINUTE ? (probeAfter * 2) / 15 : 2 * MINUTE,
    businessLimit: env.PIED_WATCHDOG_LIMITE_MIN_COMERCIAL,
    weekdayLimit: env.PIED_WATCHDOG_LIMITE_HORAS,
    heartbeatUrl: HEARTBEAT_URL,
  };
}
