import * as formats from './setting-formats.ts';
import { createReader, type Environment, type Reader } from './setting-reader.ts';
import { DAY, HOUR, MINUTE, SECOND } from './time.ts';

export type Settings = ReturnType<typeof readSettings>;
export type Locale = Settings['locale'];

/** Validates the environment, and throws one error that names every wrong setting. */
export function loadSettings(environment: Environment): Settings {
  return load(environment, readSettings);
}

/** Only the calendar and the watchdog's rulers, which need no store. */
export function loadTimeSettings(environment: Environment): ReturnType<typeof readTimeSettings> {
  return load(environment, readTimeSettings);
}

function load<T>(environment: Environment, read: (reader: Reader) => T): T {
  const problems: string[] = [];
  const settings = read(createReader(environment, problems));
  if (problems.length > 0) throw new Error(`Wrong settings: ${problems.join('; ')}`);
  return settings;
}

// Durations are milliseconds. docs/settings.md describes each setting.
/* oxlint-disable typescript/explicit-function-return-type -- `Settings` is inferred from these two */

function readTimeSettings({ optional, required }: Reader) {
  const { duration, amountOf } = formats;
  return {
    calendar: {
      zone: required('BUSINESS_TIMEZONE', formats.timeZone, 'America/Sao_Paulo'),
      days: required('BUSINESS_DAYS', formats.weekdays, 'mon-fri'),
      hours: required('BUSINESS_HOURS', formats.hours, '08:00-18:00'),
      holidays: optional('BUSINESS_HOLIDAYS', formats.holidays) ?? [],
    },
    watchdog: {
      interval: required('PIED_WATCHDOG_INTERVAL', duration('1d'), '5m'),
      // 15: of 6,935 gaps between webhooks in business hours, two were longer.
      probeAfter: required('PIED_WATCHDOG_PROBE_AFTER', duration('70d'), '15m'),
      // 45: the longest normal gap on record is 37 minutes.
      businessLimit: required('PIED_WATCHDOG_LIMITE_MIN_COMERCIAL', amountOf(MINUTE, 1_000_000), '45'),
      weekdayLimit: required('PIED_WATCHDOG_LIMITE_HORAS', amountOf(HOUR, 100_000), '24'),
      heartbeatUrl: optional('HEARTBEAT_URL', formats.httpUrl()),
    },
  };
}

function readSettings(reader: Reader) {
  const { optional, required, isSet } = reader;
  /** Settings that are useless apart: each is required once the other is set. */
  const paired = <T>(name: string, other: string, format: formats.Format<T>): T | undefined =>
    isSet(other) ? required(name, format) : optional(name, format);
  const { duration, integer, httpUrl, token } = formats;
  const onHeroku = isSet('DYNO');
  const { calendar, watchdog } = readTimeSettings(reader);
  const deadline = required('PAYMENT_DEADLINE', duration('1d'), '30m');
  const grace = required('INQUIRY_GRACE', duration('1d'), '5m');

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
    },
    web: {
      port: required('PORT', integer(0, 65_535), '3000'),
      host: optional('BIND_ADDRESS', token),
      publicUrl: optional('PUBLIC_URL', formats.baseUrl),
      trustedProxies: required('TRUSTED_PROXIES', integer(0, 10), onHeroku ? '1' : '0'),
      operators: optional('OPERATORS', formats.operators) ?? [],
    },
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
      silentInterval: required('PIED_POLL_INTERVAL_SILENT', duration(), '10m'),
    },
    pied: {
      webhookSecrets: optional('PIED_WEBHOOK_SECRET', formats.tokens) ?? [],
      apiUrl: required('PIED_API_URL', formats.baseUrl, 'https://piedadmin.com.br/api/v1'),
      token: optional('PIED_API_TOKEN', token),
      timeout: required('PIED_TIMEOUT', duration('5m'), '15s'),
      // Half of the 60 s of processing an hour that PIED allows.
      budget: required('PIED_API_BUDGET', duration('1h'), '30s'),
    },
    gate: {
      floor: optional('PIED_GATE_PRIMEIRA_CAPTURA_DESDE', formats.instant(calendar.zone)),
      // 7 days: spans an outage over a long weekend, and never reaches the old backlog.
      window: required('PIED_GATE_PRIMEIRA_CAPTURA_JANELA_DIAS', formats.amountOf(DAY, 3650), '7'),
    },
    erp: {
      url: optional('ERP_URL', httpUrl()),
      token: optional('ERP_TOKEN', token),
      lookupUrl: optional('ERP_LOOKUP_URL', httpUrl('{code}')),
      mapping: optional('ERP_MAPPING_FILE', formats.mappingFile),
      // 20 s: a call in flight ends inside the 30 s that Heroku gives a process to stop.
      timeout: required('ERP_TIMEOUT', duration('5m'), '20s'),
      rateLimit: required('ERP_RATE_LIMIT', integer(1, 1_000_000), '5'),
      concurrency: required('ERP_CONCURRENCY', integer(1, 1000), '4'),
    },
    grace,
    stuckAfter: optional('ORDER_STUCK_AFTER', duration('30d')) ?? 3 * grace,
    cielo: {
      merchantId: paired('CIELO_MERCHANT_ID', 'CIELO_MERCHANT_KEY', token),
      merchantKey: paired('CIELO_MERCHANT_KEY', 'CIELO_MERCHANT_ID', token),
      apiUrl: required('CIELO_API_URL', formats.baseUrl, 'https://api.cieloecommerce.cielo.com.br'),
      queryUrl: required('CIELO_QUERY_URL', formats.baseUrl, 'https://apiquery.cieloecommerce.cielo.com.br'),
      // A short deadline must still leave time to ask.
      timeout: optional('CIELO_TIMEOUT', duration('5m')) ?? Math.min(20 * SECOND, deadline / 5),
      queryRateLimit: required('CIELO_QUERY_RATE_LIMIT', integer(1, 100_000), '20'),
      // 50: at 48,000 sales a day, room for four times the average with every call hanging to its timeout.
      concurrency: required('CIELO_CONCURRENCY', integer(1, 1000), '50'),
    },
    payments: {
      deadline,
      refundDeadline: required('REFUND_DEADLINE', duration(), '24h'),
    },
    statements: {
      url: optional('STATEMENT_URL', httpUrl('{date}')),
      minuteOfDay: required('STATEMENT_TIME', formats.timeOfDay, '04:00'),
    },
    shop: {
      token: optional('API_TOKEN', token),
      webhookUrl: optional('SHOP_WEBHOOK_URL', httpUrl()),
      webhookSecret: paired('SHOP_WEBHOOK_SECRET', 'SHOP_WEBHOOK_URL', formats.signingSecret),
    },
    alerts: {
      webhookUrl: optional('ALERT_WEBHOOK_URL', httpUrl()),
      smtpUrl: paired('ALERT_SMTP_URL', 'ALERT_EMAIL_TO', formats.url(['smtps', 'smtp'])),
      emailTo: paired('ALERT_EMAIL_TO', 'ALERT_SMTP_URL', formats.emails) ?? [],
      emailFrom: optional('ALERT_EMAIL_FROM', formats.email),
    },
    batchRateLimit: required('BATCH_RATE_LIMIT', integer(1, 1_000_000), '1000'),
    retention: required('INBOX_RETENTION', duration(), '90d'),
    sweepInterval: required('SWEEP_INTERVAL', duration('1h'), '10s'),
  };
}
