import * as formats from './setting-formats.ts';
import { DAY } from './time.ts';

export type Environment = Record<string, string | undefined>;
export type Settings = ReturnType<typeof readSettings>;
export type Locale = Settings['locale'];

/** Validates the environment, and throws one error that names every wrong setting. */
export function loadSettings(environment: Environment): Settings {
  const problems: string[] = [];
  const settings = readSettings(createReader(environment, problems));
  if (problems.length > 0) throw new Error(`Wrong settings: ${problems.join('; ')}`);
  return settings;
}

// Durations are milliseconds. docs/settings.md describes each setting.
// oxlint-disable-next-line typescript/explicit-function-return-type -- `Settings` is inferred from here
function readSettings({ optional, required, isSet }: Reader) {
  const { duration, integer, httpUrl, token } = formats;
  const onHeroku = isSet('DYNO');
  const zone = required('BUSINESS_TIMEZONE', formats.timeZone, 'America/Sao_Paulo');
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
    calendar: { zone },
    pied: {
      webhookSecrets: optional('PIED_WEBHOOK_SECRET', formats.tokens) ?? [],
      apiUrl: required('PIED_API_URL', formats.baseUrl, 'https://piedadmin.com.br/api/v1'),
      token: optional('PIED_API_TOKEN', token),
      timeout: required('PIED_TIMEOUT', duration('5m'), '15s'),
      // Half of the 60 s of processing an hour that PIED allows.
      budget: required('PIED_API_BUDGET', duration('1h'), '30s'),
    },
    gate: {
      floor: optional('PIED_GATE_PRIMEIRA_CAPTURA_DESDE', formats.instant(zone)),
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
      stuckAfter: optional('ORDER_STUCK_AFTER', duration('30d')) ?? 3 * grace,
    },
    grace,
    alerts: {
      webhookUrl: optional('ALERT_WEBHOOK_URL', httpUrl()),
    },
    batchRateLimit: required('BATCH_RATE_LIMIT', integer(1, 1_000_000), '1000'),
    sweepInterval: required('SWEEP_INTERVAL', duration('1h'), '10s'),
  };
}

interface Reader {
  isSet: (name: string) => boolean;
  optional: <T>(name: string, format: formats.Format<T>) => T | undefined;
  required: <T>(name: string, format: formats.Format<T>, fallback?: string) => T;
}

/** A wrong value is noted and reading goes on, so that one run reports them all. */
function createReader(environment: Environment, problems: string[]): Reader {
  const isSet = (name: string): boolean => Boolean(environment[name]?.trim());

  function optional<T>(name: string, format: formats.Format<T>): T | undefined {
    if (!isSet(name)) return undefined;
    const { data, error } = format.safeParse(environment[name]?.trim());
    if (error) problems.push(`${name} ${error.issues[0]?.message}`);
    return data;
  }

  function required<T>(name: string, format: formats.Format<T>, fallback?: string): T {
    if (!isSet(name) && fallback === undefined) problems.push(`${name} is required`);
    return optional(name, format) ?? (format.safeParse(fallback).data as T);
  }

  return { isSet, optional, required };
}
