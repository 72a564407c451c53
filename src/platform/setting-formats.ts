import { readFileSync } from 'node:fs';
import jsonata from 'jsonata';
import { DateTime, IANAZone } from 'luxon';
import { z } from 'zod';
import { DAY, HOUR, MINUTE, SECOND } from './time.ts';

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

export const signingSecret = format('whsec_ and then base64, as Standard Webhooks has it', (value) =>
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

export const mappingFile: Format<jsonata.Expression> = z.string().transform((path, context) => {
  try {
    return jsonata(readFileSync(path, 'utf8'), { timeout: 5 * SECOND });
  } catch (error) {
    context.addIssue(`must be a readable file of JSONata (${(error as { message: string }).message})`);
    return z.NEVER;
  }
});
