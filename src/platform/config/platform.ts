import { VERSION } from '../release.ts';
import { DEFAULT_ZONE } from '../time.ts';
import * as formats from './formats.ts';
import type { Reader } from './reader.ts';

const megabytes = formats.amountOf(1024 * 1024, 100_000);

export function readProcessSettings({ read }: Reader) {
  const env = read('process', {
    LOCALE: {
      format: formats.oneOf('en', 'pt-BR'),
      default: 'en',
      meaning: 'The language of the console and alerts: `en` or `pt-BR`.',
    },
    LOG_LEVEL: {
      format: formats.oneOf('trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'),
      default: 'info',
      meaning: 'Logs are JSON lines on standard output.',
    },
    VIGIA_RELEASE: { format: formats.token, meaning: "Shown after each process's version." },
    HEROKU_BUILD_COMMIT: { format: formats.token, meaning: 'Its start stands in for `VIGIA_RELEASE`.' },
    DYNO: {
      format: formats.text,
      meaning:
        "Heroku sets it. Vigia then uses TLS to Postgres, and by default accepts Redis's self-signed certificate and trusts one proxy.",
    },
  });
  const { ALERT_REMIND_AFTER } = read('alerts', {
    ALERT_REMIND_AFTER: {
      format: formats.duration(),
      meaning: 'A grave case that is still open alerts again this often.',
    },
  });
  return {
    locale: env.LOCALE,
    logLevel: env.LOG_LEVEL,
    release: [VERSION, env.VIGIA_RELEASE ?? env.HEROKU_BUILD_COMMIT?.slice(0, 7)].filter(Boolean).join('+'),
    onHeroku: env.DYNO !== undefined,
    remindAfter: ALERT_REMIND_AFTER,
  };
}

export function readStoreSettings({ read, isSet }: Reader, onHeroku: boolean) {
  const env = read('stores', {
    DATABASE_URL: {
      format: formats.url(['postgres', 'postgresql']),
      required: true,
      meaning: 'Postgres. `sslmode` means what it does to `psql`.',
    },
    DATABASE_POOL_SIZE: {
      format: formats.integer(1, 100),
      meaning: 'The most connections that one process opens. By default its roles decide.',
    },
    REDIS_URL: {
      format: formats.url(['redis', 'rediss']),
      required: true,
      meaning: 'Use `rediss://` for TLS.',
    },
    REDIS_TLS_VERIFY: {
      format: formats.flag,
      default: 'true',
      meaning: "Whether Redis's certificate is checked.",
    },
    // 8: a week of webhooks, and a third of the smallest plan.
    SPOOL_LIMIT_MB: {
      format: megabytes,
      default: '8',
      meaning: "Room in Redis for webhooks while Postgres is down. Keep it under a third of Redis's memory.",
    },
    JOURNAL_LIMIT_MB: {
      format: megabytes,
      meaning:
        'Room in Redis for [the journal](../operating/backup.md), up to half of `maxmemory`. By default it gets a quarter, or 256 where Redis has no limit.',
    },
  });
  return {
    // Heroku's URL names no sslmode, yet its Postgres demands TLS.
    database: { url: env.DATABASE_URL, requireTls: onHeroku, poolSize: env.DATABASE_POOL_SIZE },
    redis: {
      url: env.REDIS_URL,
      // Heroku's Redis presents a self-signed certificate.
      verifyTls: onHeroku && !isSet('REDIS_TLS_VERIFY') ? false : env.REDIS_TLS_VERIFY,
      spoolBytes: env.SPOOL_LIMIT_MB,
      journalBytes: env.JOURNAL_LIMIT_MB,
    },
  };
}

export function readRetention({ read }: Reader) {
  const env = read('stores', {
    INBOX_RETENTION: {
      format: formats.duration(),
      default: '90d',
      meaning:
        'How long raw events, sent messages and past polls are kept. Unfinished work is never deleted.',
    },
    PERSONAL_DATA_RETENTION: {
      format: formats.duration('36500d'),
      meaning:
        "Customers' details are erased from orders and payments that ended this long ago, and from unpaid orders unchanged for as long.",
    },
  });
  return { retention: env.INBOX_RETENTION, personalDataRetention: env.PERSONAL_DATA_RETENTION };
}

export function readCalendar({ read }: Reader) {
  const env = read('time', {
    BUSINESS_TIMEZONE: {
      format: formats.timeZone,
      default: DEFAULT_ZONE,
      meaning:
        "The zone of business hours, of the times that Vigia shows, and of PIED's times that name none.",
    },
    BUSINESS_DAYS: {
      format: formats.weekdays,
      default: 'mon-fri',
      meaning: 'A list of days or ranges, up to `mon-sun`.',
    },
    BUSINESS_HOURS: {
      format: formats.hours,
      default: '08:00-18:00',
      meaning: 'A range within one day, up to `00:00-24:00`.',
    },
    BUSINESS_HOLIDAYS: {
      format: formats.holidays,
      meaning:
        "A list of ISO dates. `BR` among them adds Brazil's national holidays and Good Friday, but not Carnival or Corpus Christi.",
    },
  });
  return {
    zone: env.BUSINESS_TIMEZONE,
    days: env.BUSINESS_DAYS,
    hours: env.BUSINESS_HOURS,
    holidays: env.BUSINESS_HOLIDAYS ?? [],
  };
}
