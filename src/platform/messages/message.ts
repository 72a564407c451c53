import type { Text } from '../language.ts';

/**
 * A sentence that Vigia stores. Calling it gives the English, which is the stored form. A slot in the English says
 * what its parameter may be:
 *
 * - `{words}`: anyone's text, which is shown as it came;
 * - `{status:number}`, `{code:word}`: a number, or text with no spaces;
 * - `{problem:message}`: another message, or else anyone's text;
 * - `{problem:ours}`: another message, and nothing else;
 * - `{cause:file}`: a message of the group with that name.
 *
 * Old rows hold the English, so a released wording is never changed: add a message, and keep the old one.
 */
export type Message<English extends string = string> = Template &
  ((...parameters: [NamesIn<English>] extends [never] ? [] : [Record<NamesIn<English>, Value>]) => string);

export interface Template extends Text {
  /** Whether it begins with a capital, even where it begins with a parameter. */
  isCapitalized: boolean;
}

type Value = string | number;

type NamesIn<English extends string> = English extends `${string}{${infer Slot}}${infer Rest}`
  ? NameOf<Slot> | NamesIn<Rest>
  : never;

type NameOf<Slot> = Slot extends ` ${string}` ? never : Slot extends `${infer Name}:${string}` ? Name : Slot;

export const SLOT = /\{(\w+)(?::(\w+))?\}/g;

export function message<const English extends string>(
  en: English,
  ptBR: string,
  { isCapitalized = false } = {},
): Message<English> {
  const template = { en, ptBR, isCapitalized };
  return Object.assign(
    (parameters: Record<string, Value> = {}) => fill(template, 'en', parameters),
    template,
  ) as Message<English>;
}

export function fill(template: Template, language: keyof Text, parameters: Record<string, Value>): string {
  const text = template[language].replace(SLOT, (_, name: string) => String(parameters[name]));
  return template.isCapitalized ? text.charAt(0).toUpperCase() + text.slice(1) : text;
}
