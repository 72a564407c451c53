import type { Language } from '../language.ts';
import { CALL } from './calls.ts';
import { fill } from './message.ts';
import { type Reading, readMessage } from './read.ts';

// What Vigia stores for a person to read is a message of the catalogue, in this folder. It is stored as its English
// sentence, which the API, the logs and earlier releases show as it is. To be shown in Portuguese, it is read back
// into its code and parameters.

/** A stored message, such as an order's last answer or a history row's detail, as a person reads it. */
export function inWords({ say }: Pick<Language, 'say'>, stored: string): string {
  return say(
    () => stored,
    () => inPortuguese(stored),
  )();
}

/** Text that is no message of Vigia's stays as it came. */
export function inPortuguese(stored: string): string {
  return worded(readMessage(stored) ?? stored);
}

function worded(reading: Reading | string): string {
  if (typeof reading === 'string') return reading;
  const parameters = Object.entries(reading.parameters).map(([name, value]) => [name, worded(value)]);
  return fill(reading.template, 'ptBR', Object.fromEntries(parameters));
}

/** For outside words that are stored where a message could be. Any that would pass for one are put in quotes. */
export function asTheyCame(words: string): string {
  return inPortuguese(words) === words ? words : CALL.quoted({ words });
}
