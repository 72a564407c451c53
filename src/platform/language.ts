import { DateTime, Duration } from 'luxon';
import type { Locale, Settings } from './config/settings.ts';

/** One message in both languages, for where it is made before anyone knows who will read it. */
export interface Text {
  en: string;
  ptBR: string;
}

/** Writes for the people of one installation: their language, business time and reais. */
export interface Language {
  locale: Locale;
  /** Both languages stand side by side, so that neither can be left out. */
  say: <T>(en: T, ptBR: T) => T;
  time: (time: Date | string) => string;
  /** Of an ISO date. */
  day: (day: string) => string;
  money: (cents: number) => string;
  number: (value: number) => string;
  /** In its one or two largest units: `3 h 5 min`. */
  duration: (ms: number) => string;
}

export function languageOf({ locale, calendar }: Pick<Settings, 'locale' | 'calendar'>): Language {
  const say = <T>(en: T, ptBR: T): T => (locale === 'en' ? en : ptBR);
  // Each takes longer to make than most answers take to word.
  let reais: Intl.NumberFormat | undefined;
  let numbers: Intl.NumberFormat | undefined;
  return {
    locale,
    say,
    time: (time) =>
      DateTime.fromJSDate(new Date(time), { zone: calendar.zone }).toFormat(
        say('yyyy-MM-dd HH:mm:ss', 'dd/MM/yyyy HH:mm:ss'),
      ),
    day: (day) => say(day, day.split('-').reverse().join('/')),
    duration,
    money: (cents) =>
      (reais ??= new Intl.NumberFormat(locale, { style: 'currency', currency: 'BRL' })).format(cents / 100),
    number: (value) =>
      (numbers ??= new Intl.NumberFormat(locale, { maximumFractionDigits: 1 })).format(value),
  };
}

/** For a message that holds times or amounts, which each language writes in its own way. */
export function inBoth({ calendar }: Pick<Settings, 'calendar'>, word: (language: Language) => string): Text {
  return {
    en: word(languageOf({ locale: 'en', calendar })),
    ptBR: word(languageOf({ locale: 'pt-BR', calendar })),
  };
}

function duration(ms: number): string {
  const { days, hours, minutes, seconds } = Duration.fromMillis(Math.max(0, ms)).shiftTo(
    'days',
    'hours',
    'minutes',
    'seconds',
  );
  if (days > 0) return `${days} d ${hours} h`;
  if (hours > 0) return `${hours} h ${minutes} min`;
  return minutes > 0 ? `${minutes} min` : `${Math.floor(seconds)} s`;
}

/** The first few of a long list, and how many more there are. */
export function listSome(
  { say }: Language,
  items: readonly string[],
  max = 20,
  count = items.length,
): string {
  const more = count - max;
  return items.slice(0, max).join(', ') + (more > 0 ? say(` and ${more} more`, ` e mais ${more}`) : '');
}
