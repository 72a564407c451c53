import { hash } from 'node:crypto';
import { DateTime, IANAZone } from 'luxon';
import { z } from 'zod';
import { isLoopback } from '../loopback.ts';
import { OPERATOR_ROLES } from '../roles.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../time.ts';

/** How one kind of setting is written. A message never repeats the value, which may be a secret. */
export type Format<T> = z.ZodType<T, string>;

function format<T>(expected: string, parse: (text: string) => T | undefined): Format<T> {
  return z.string().transform((value, context) => {
    const parsed = parse(value);
    if (parsed !== undefined) return parsed;
    context.addIssue(`must be ${expected}`);
    return z.NEVER;
  });
}

function listOf<T>(expected: string, parse: (entry: string) => T | undefined): Format<T[]> {
  return format(`${expected}, comma-separated`, (value) => {
    const written = value.split(',').map((entry) => entry.trim());
    const entries = written.filter(Boolean).map(parse);
    return entries.length > 0 && entries.every((entry) => entry !== undefined) ? entries : undefined;
  });
}

export const text: Format<string> = z.string();
export const words = listOf('words', (entry) => entry);

const UNITS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };

export function duration(max = '3650d'): Format<number> {
  const toMs = (value: string): number => {
    const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)(ms|s|m|h|d)$/.exec(value) ?? [];
    return Math.round(Number(amount) * (UNITS[unit] ?? Number.NaN));
  };
  return format(`a duration such as 500ms, 30s, 5m, 6h or 90d, above zero and at most ${max}`, (value) =>
    toMs(value) > 0 && toMs(value) <= toMs(max) ? toMs(value) : undefined,
  );
}

/** A plain number of some unit, fractions allowed, as milliseconds. */
export function amountOf(unitMs: number, max: number): Format<number> {
  return format(`a number above zero and at most ${max}`, (value) =>
    Number(value) > 0 && Number(value) <= max ? Math.ceil(Number(value) * unitMs) : undefined,
  );
}

export function integer(min: number, max: number): Format<number> {
  return format(`a whole number from ${min} to ${max}`, (value) =>
    /^\d+$/.test(value) && Number(value) >= min && Number(value) <= max ? Number(value) : undefined,
  );
}

export function oneOf<const T extends string>(...choices: T[]): Format<T> {
  return format(`one of ${choices.join(', ')}`, (value) =>
    choices.find((choice) => choice.toLowerCase() === value.toLowerCase()),
  );
}

export const flag: Format<boolean> = oneOf('true', 'false').transform((value) => value === 'true');

export function url(protocols: string[], placeholder = ''): Format<string> {
  const holding = placeholder && ` and holds ${placeholder}`;
  return format(`a URL that starts with ${protocols.join(':// or ')}://${holding}`, (value) =>
    URL.canParse(value) &&
    protocols.some((protocol) => value.startsWith(`${protocol}://`)) &&
    value.includes(placeholder)
      ? value
      : undefined,
  );
}

export function httpUrl(placeholder?: string): Format<string> {
  return url(['https', 'http'], placeholder);
}

export const baseUrl: Format<string> = httpUrl().transform((value) => value.replace(/\/+$/, ''));

const asToken = (value: string): string | undefined => (/^[!-~]+$/.test(value) ? value : undefined);
export const token = format('printable ASCII without spaces', asToken);
export const tokens = listOf('printable ASCII without spaces', asToken);

export const signingSecrets = listOf('whsec_ and then base64, as Standard Webhooks has it', (value) =>
  z
    .base64()
    .min(4)
    .safeParse(value.replace(/^whsec_/, '')).success
    ? value
    : undefined,
);

export const operators = listOf('name:password pairs', (entry) => {
  const [, name, password] = /^([^:]+):(.+)$/.exec(entry) ?? [];
  return name && password ? { name, password } : undefined;
});

/** Names are given in lower case, since a pair that missed its operator would leave them an admin. */
export const operatorRoles = listOf(
  `name:role pairs, each role one of ${OPERATOR_ROLES.join(', ')}`,
  (entry) => {
    const [, name, written] = /^([^:]+?)\s*:\s*(\w+)$/.exec(entry.toLowerCase()) ?? [];
    const role = OPERATOR_ROLES.find((known) => known === written);
    return name && role ? { name, role } : undefined;
  },
);

/** The client secret is sent there, so plain HTTP is only for a provider on this machine. */
export const issuer = format("the provider's https:// issuer URL (http:// only on loopback)", (value) => {
  const parsed = URL.parse(value);
  return parsed?.protocol === 'https:' || (parsed?.protocol === 'http:' && isLoopback(parsed))
    ? value
    : undefined;
});

export const timeZone = format('an IANA time zone such as America/Sao_Paulo', (value) =>
  IANAZone.isValidZone(value) ? value : undefined,
);

/** A date counts from 00:00 in `zone`, and so does a time that names no zone. */
export function instant(zone: string): Format<Date> {
  return format('a date such as 2026-09-21, or an ISO instant', (value) => {
    const time = DateTime.fromISO(value.replace(' ', 'T'), { zone });
    return /^\d{4}-\d\d-\d\d/.test(value) && time.isValid ? time.toJSDate() : undefined;
  });
}

const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];

/** As ISO numbers, Monday being 1. A range may run through the weekend. */
export const weekdays: Format<number[]> = listOf('days or ranges such as mon-fri', (entry) => {
  const [first = -1, last = first, ...more] = entry
    .split('-')
    .map((day) => WEEKDAYS.indexOf(day.trim().toLowerCase()));
  if (first < 0 || last < 0 || more.length > 0) return undefined;
  return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, index) => ((first + index) % 7) + 1);
}).transform((ranges) => ranges.flat());

function minuteOfDay(value = ''): number {
  const [, hour, minute] = /^(\d\d?):([0-5]\d)$/.exec(value.trim()) ?? [];
  return Number(hour) * 60 + Number(minute);
}

export const timeOfDay = format('a time such as 04:00', (value) =>
  minuteOfDay(value) < 24 * 60 ? minuteOfDay(value) : undefined,
);

export const hours = format('a range within one day, such as 08:00-18:00', (value) => {
  const [opens = 0, closes = 0, ...more] = value.split('-').map(minuteOfDay);
  return opens < closes && closes <= 24 * 60 && more.length === 0 ? { opens, closes } : undefined;
});

export const holidays = listOf('dates such as 2026-12-24, or BR', (entry) => {
  if (entry.toUpperCase() === 'BR') return 'BR';
  return /^\d{4}-\d\d-\d\d$/.test(entry) && DateTime.fromISO(entry).isValid ? entry : undefined;
});

const asEmail = (value: string): string | undefined =>
  /^[^\s@<>]+@[^\s@<>]+$/.test(value) ? value : undefined;
export const email = format('an e-mail address', asEmail);
export const emails = listOf('e-mail addresses', asEmail);

export const key = format('32 bytes in base64, as from: openssl rand -base64 32', (value) =>
  /^[A-Za-z0-9+/]{43}=?$/.test(value) ? Buffer.from(value, 'base64') : undefined,
);

export const numbers = listOf('digits', (entry) => (/^\d{1,12}$/.test(entry) ? entry : undefined));

export const statementUrl = format(
  'an https:// or http:// URL that holds {date} or {yyyymmdd}, or an sftp:// URL',
  (value) => {
    const isUsable =
      value.startsWith('sftp://') || (/^https?:\/\//.test(value) && /\{(date|yyyymmdd)\}/.test(value));
    return URL.canParse(value) && isUsable ? value : undefined;
  },
);

/** Each as its SHA-256 fingerprint. */
export const hostKeys = listOf('SHA256: fingerprints, or public keys as ssh-keyscan prints them', (entry) => {
  const publicKey = /(?:^|\s)(AAAA[A-Za-z0-9+/]{40,}={0,2})(?:\s|$)/.exec(entry)?.[1];
  return publicKey
    ? fingerprintOf(Buffer.from(publicKey, 'base64'))
    : /SHA256:[A-Za-z0-9+/]{43}/.exec(entry)?.[0];
});

export function fingerprintOf(publicKey: Buffer): string {
  return `SHA256:${hash('sha256', publicKey, 'base64').replace(/=+$/, '')}`;
}

/** Where a setting cannot hold line breaks, `\n` stands for them. */
export const privateKey = format('a private key, from its BEGIN line to its END line', (value) =>
  value.includes('PRIVATE KEY-----') ? `${value.replaceAll('\\n', '\n')}\n` : undefined,
);
