import { VERSION } from '../release.ts';
import { DAY, DEFAULT_ZONE, HOUR, MINUTE } from '../time.ts';
import * as formats from './formats.ts';
import { type Environment, type Reader, readEnvironment } from './reader.ts';
import { timingsOf } from './timings.ts';

/** The settings that belong to no adapter. */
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
export function loadTimeSettings(environment: Environment): ReturnType<typeof readTimeSettings> {
  return readEnvironment(environment, readTimeSettings);
}

/** An OpenID Connect provider, and Vigia's registration with it. */
export interface SignOn {
  issuer: string;
  clientId: string;
  clientSecret: string;
}

function readSignOn({ isSet, required }: Reader): SignOn | undefined {
  if (['OIDC_ISSUER', 'OIDC_CLIENT_ID', 'OIDC_CLIENT_SECRET'].filter(isSet).length === 0) return undefined;
  return {
    issuer: required('OIDC_ISSUER', formats.issuer),
    clientId: required('OIDC_CLIENT_ID', formats.token),
    clientSecret: required('OIDC_CLIENT_SECRET', formats.token),
  };
}

// Durations are milliseconds. docs/reference/settings.md describes each setting.
/* oxlint-disable typescript/explicit-function-return-type -- `Settings` is inferred from these two */

function readTimeSettings({ optional, required }: Reader) {
  const { duration, amountOf } = formats;
  // 3: an order paid as an outage begins must be in the ERP within four minutes.
  const probeAfter = required('PIED_WATCHDOG_PROBE_AFTER', duration('70d'), '3m');
  return {
    calendar: {
      zone: required('BUSINESS_TIMEZONE', formats.timeZone, DEFAULT_ZONE),
      days: required('BUSINESS_DAYS', formats.weekdays, 'mon-fri'),
      hours: required('BUSINESS_HOURS', formats.hours, '08:00-18:00'),
      holidays: optional('BUSINESS_HOLIDAYS', formats.holidays) ?? [],
    },
    watchdog: {
      interval: required('PIED_WATCHDOG_INTERVAL', duration('1d'), '5m'),
      probeAfter,
      // How long after a change its webhook may come. A sandbox, which looks sooner, waits less for that too.
      webhookDelay: probeAfter < 3 * MINUTE ? (probeAfter * 2) / 15 : 2 * MINUTE,
      // 45: the longest normal gap on record is 37 minutes.
      businessLimit: required('PIED_WATCHDOG_LIMITE_MIN_COMERCIAL', amountOf(MINUTE, 1_000_000), '45'),
      weekdayLimit: required('PIED_WATCHDOG_LIMITE_HORAS', amountOf(HOUR, 100_000), '24'),
      heartbeatUrl: optional('HEARTBEAT_URL', formats.httpUrl()),
    },
  };
}

export function readSettings(reader: Reader) {
  const { optional, required, paired, isSet } = reader;
  const { duration, integer, httpUrl, token } = formats;
  const onHeroku = isSet('DYNO');
  const { calendar, watchdog } = readTimeSettings(reader);
  const deadline = required('PAYMENT_DEADLINE', duration('1d'), '30m');
  const grace = required('INQUIRY_GRACE', duration('1d'), '5m');
  const statementUrl = optional('STATEMENT_URL', formats.statementUrl);
  const silentInterval = required('PIED_POLL_INTERVAL_SILENT', duration(), '10m');

  return {
    database: {
      url: required('DATABASE_URL', formats.url(['postgres', 'postgresql'])),
      // Heroku's URL names no sslmode, yet its Postgres demands TLS.
      requireTls: onHeroku,
      poolSize: optional('DATABASE_POOL_SIZE', integer(1, 100)),
    },
    redis: {
      url: required('REDIS_URL', formats.url(['redis', 'rediss'])),
      // Heroku's Redis presents a self-signed certificate.
      verifyTls: required('REDIS_TLS_VERIFY', formats.flag, String(!onHeroku)),
      // 8: a week of webhooks, and a third of the smallest plan.
      spoolBytes: required('SPOOL_LIMIT_MB', formats.amountOf(1024 * 1024, 100_000), '8'),
      journalBytes: optional('JOURNAL_LIMIT_MB', formats.amountOf(1024 * 1024, 100_000)),
    },
    web: {
      port: required('PORT', integer(0, 65_535), '3000'),
      host: optional('BIND_ADDRESS', token),
      publicUrl: optional('PUBLIC_URL', formats.baseUrl),
      trustedProxies: required('TRUSTED_PROXIES', integer(0, 10), onHeroku ? '1' : '0'),
      // Heroku's router ends a request after 30 seconds.
      hasImpatientRouter: onHeroku,
      operators: optional('OPERATORS', formats.operators) ?? [],
      // Single sign-on lets in only those whom it names.
      roles: paired('OPERATOR_ROLES', 'OIDC_ISSUER', formats.operatorRoles) ?? [],
      signOn: readSignOn(reader),
      session: {
        idle: required('SESSION_IDLE_TIMEOUT', duration('30d'), '2h'),
        // 12 hours: a long working day, and never the next one.
        lifetime: required('SESSION_LIFETIME', duration('30d'), '12h'),
      },
    },
    release: [
      VERSION,
      optional('VIGIA_RELEASE', token) ?? optional('HEROKU_BUILD_COMMIT', token)?.slice(0, 7),
    ]
      .filter(Boolean)
      .join('+'),
    logLevel: required(
      'LOG_LEVEL',
      formats.oneOf('trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'),
      'info',
    ),
    locale: required('LOCALE', formats.oneOf('en', 'pt-BR'), 'en'),
    calendar,
    watchdog,
    poll: {
      interval: required('PIED_POLL_INTERVAL', duration(), '6h'),
      silentInterval,
      // With no interval set, the budget sets the pace during a silence.
      isPaced: !isSet('PIED_POLL_INTERVAL_SILENT'),
    },
    pied: {
      webhookSecrets: optional('PIED_WEBHOOK_SECRET', formats.tokens) ?? [],
      // Half of the 60 s of processing an hour that PIED allows.
      budget: required('PIED_API_BUDGET', duration('1h'), '30s'),
    },
    gate: {
      floor: optional('PIED_GATE_PRIMEIRA_CAPTURA_DESDE', formats.instant(calendar.zone)),
      // 7 days: spans an outage over a long weekend, and never reaches the old backlog.
      window: required('PIED_GATE_PRIMEIRA_CAPTURA_JANELA_DIAS', formats.amountOf(DAY, 3650), '7'),
    },
    erp: {
      // 20 s: a call in flight ends inside the 30 s that Heroku gives a process to stop.
      timeout: required('ERP_TIMEOUT', duration('5m'), '20s'),
      rateLimit: required('ERP_RATE_LIMIT', integer(1, 1_000_000), '5'),
      concurrency: required('ERP_CONCURRENCY', integer(1, 1000), '4'),
    },
    payments: { deadline, cardDataKey: optional('CARD_DATA_KEY', formats.key) },
    statements: {
      url: statementUrl,
      hostKeys:
        (statementUrl?.startsWith('sftp:') ? required : optional)('STATEMENT_HOST_KEY', formats.hostKeys) ??
        [],
      privateKey: optional('STATEMENT_SSH_KEY', formats.privateKey),
      minuteOfDay: required('STATEMENT_TIME', formats.timeOfDay, '04:00'),
    },
    shop: {
      tokens: optional('API_TOKEN', formats.tokens) ?? [],
      webhookUrl: optional('SHOP_WEBHOOK_URL', httpUrl()),
      webhookSecrets: paired('SHOP_WEBHOOK_SECRET', 'SHOP_WEBHOOK_URL', formats.signingSecrets) ?? [],
    },
    remindAfter: optional('ALERT_REMIND_AFTER', duration()),
    batchRateLimit: required('BATCH_RATE_LIMIT', integer(1, 1_000_000), '1000'),
    retention: required('INBOX_RETENTION', duration(), '90d'),
    personalDataRetention: optional('PERSONAL_DATA_RETENTION', duration('36500d')),
    timings: timingsOf({
      grace,
      erpGrace: optional('ERP_INQUIRY_GRACE', duration('1d')) ?? grace,
      stuckAfter: optional('ORDER_STUCK_AFTER', duration('30d')),
      stalledAfter: optional('FLEET_STALLED_AFTER', duration('1d')),
      paymentDeadline: deadline,
      captureDeadline: optional('CAPTURE_DEADLINE', duration('15d')),
      refundDeadline: required('REFUND_DEADLINE', duration(), '24h'),
      silentPollInterval: silentInterval,
      sweepInterval: required('SWEEP_INTERVAL', duration('1h'), '10s'),
    }),
  };
}
