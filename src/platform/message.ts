import type { Language, Text } from './language.ts';

// What Vigia stores for a person to read is a code with parameters. It is put into words when it is shown, in the
// reader's language. Each folder defines its own messages, and a released code keeps its meaning and its parameters.

export interface Coded {
  code: string;
  params?: Record<string, Message | Message[]>;
}

/** A plain string is somebody else's text, or what an older release stored. It is shown as it is. */
export type Message = string | Coded;

/** In English and in Portuguese. `{name}` stands for a parameter, and `{Name}` for one that begins a sentence. */
type Template = readonly [en: string, ptBR: string];

type NamesIn<Words> = Words extends `${string}{${infer Slot}}${infer Rest}`
  ? (Slot extends ` ${string}` ? never : Uncapitalize<Slot>) | NamesIn<Rest>
  : never;

type Maker<Names extends string> = { code: string } & ([Names] extends [never]
  ? () => Coded
  : (params: Record<Names, Message | Message[] | number>) => Coded);

const SLOT = /\{(\w+)\}/g;

const nameOf = (slot: string): string => slot.charAt(0).toLowerCase() + slot.slice(1);

/** Every message of the modules that are loaded, by its code. */
export const TEMPLATES = new Map<string, Template>();

/** Defines a group of messages, and gives a function that makes each. */
export function messages<const Group extends Record<string, Template>>(
  group: string,
  templates: Group,
): { [Name in keyof Group]: Maker<NamesIn<Group[Name][number]>> } {
  const makers = Object.entries(templates).map(([name, template]) => {
    const code = `${group}.${name}`;
    TEMPLATES.set(code, template);
    const names = [...template.join().matchAll(SLOT)].map(([, slot = '']) => nameOf(slot));
    function make(given: Record<string, Message | Message[] | number> = {}): Coded {
      const params = names.map((each) => [
        each,
        typeof given[each] === 'number' ? String(given[each]) : given[each],
      ]);
      return names.length > 0 ? { code, params: Object.fromEntries(params) } : { code };
    }
    return [name, Object.assign(make, { code })];
  });
  return Object.fromEntries(makers);
}

export const JOINED = messages('joined', {
  list: ['{items}', '{items}'],
  /** A message after the name of what it is about: a field, a method, a request id or a file. */
  named: ['{name}: {problem}', '{name}: {problem}'],
});

export function inWords(language: Pick<Language, 'say'>, message: Message): string {
  if (typeof message === 'string') return message;
  const { code, params = {} } = message;
  const template = language.say(...(TEMPLATES.get(code) ?? [code, code]));
  const filled = template.replace(SLOT, (_, slot: string) => {
    const words = [params[nameOf(slot)] ?? []]
      .flat()
      .map((each) => inWords(language, each))
      .join('; ');
    return slot === nameOf(slot) ? words : words.charAt(0).toUpperCase() + words.slice(1);
  });
  return filled.trimEnd();
}

/** For the API, the command line and the log. */
export function inEnglish(message: Message): string {
  return inWords({ say: (en) => en }, message);
}

export function textOf(message: Message): Text {
  return { en: inEnglish(message), ptBR: inWords({ say: (_, ptBR) => ptBR }, message) };
}

/** Changes each piece of text in a message, to mask a secret in it or to shorten it. */
export function withEachText(message: Message, change: (text: string) => string): Message {
  if (typeof message === 'string') return change(message);
  if (!message.params) return message;
  const params = Object.entries(message.params).map(([name, value]) => [
    name,
    Array.isArray(value) ? value.map((each) => withEachText(each, change)) : withEachText(value, change),
  ]);
  return { code: message.code, params: Object.fromEntries(params) };
}

/** For a column of the type `message`. */
export function asStored(message: Message | null | undefined): string | null {
  return message ? JSON.stringify(message) : null;
}
