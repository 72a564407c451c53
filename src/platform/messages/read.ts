import { type Groups, MESSAGES, PARTS } from './catalogue.ts';
import { SLOT, type Template } from './message.ts';

/** A stored sentence as its code and parameters. A parameter that is a plain string is not Vigia's. */
export interface Reading {
  code: string;
  template: Template;
  parameters: Record<string, string | Reading>;
}

interface Pattern {
  code: string;
  template: Template;
  whole: RegExp;
  slots: { name: string; kind: string }[];
}

// Outside text can be made to look like messages inside messages. These bound the work that it can cause.
const MAX_LENGTH = 4000;
const MAX_TRIES = 200;

const SHAPES: Record<string, string> = { number: '-?\\d+', word: '\\S+?' };

function patternOf(code: string, template: Template): Pattern {
  const slots = [...template.en.matchAll(SLOT)].map(([, name = '', kind = 'text']) => ({ name, kind }));
  const source = template.en
    .replace(SLOT, '\0')
    .split('\0')
    .map((literal, index) => {
      const slot = slots[index];
      return literal.replace(/[^\w\s]/g, '\\$&') + (slot ? `(${SHAPES[slot.kind] ?? '.*?'})` : '');
    });
  return { code, template, slots, whole: new RegExp(`^${source.join('')}$`, 's') };
}

function patternsOf(groups: Groups): [group: string, patterns: Pattern[]][] {
  return Object.entries(groups).map(([group, templates]) => [
    group,
    Object.entries(templates).map(([name, template]) => patternOf(`${group}.${name}`, template)),
  ]);
}

const ALL = patternsOf(MESSAGES).flatMap(([, patterns]) => patterns);

const BY_KIND = new Map([...patternsOf({ ...MESSAGES, ...PARTS }), ['ours', ALL], ['message', ALL]]);

/** Gives nothing unless the whole text is one of Vigia's messages. */
export function readMessage(stored: string): Reading | undefined {
  let tries = 0;

  function read(text: string, patterns: readonly Pattern[]): Reading | undefined {
    if (++tries > MAX_TRIES) return undefined;
    for (const pattern of patterns) {
      const reading = readAs(text, pattern);
      if (reading) return reading;
    }
    return undefined;
  }

  function readAs(text: string, { code, template, whole, slots }: Pattern): Reading | undefined {
    const match = whole.exec(template.isCapitalized ? text.charAt(0).toLowerCase() + text.slice(1) : text);
    if (!match) return undefined;
    const parameters: Reading['parameters'] = {};
    for (const [index, { name, kind }] of slots.entries()) {
      const [value = '', patterns] = [match[index + 1], BY_KIND.get(kind)];
      const inner = patterns && read(value, patterns);
      if (patterns && !inner && kind !== 'message') return undefined;
      parameters[name] = inner ?? value;
    }
    return { code, template, parameters };
  }

  return stored.length > MAX_LENGTH ? undefined : read(stored, ALL);
}
