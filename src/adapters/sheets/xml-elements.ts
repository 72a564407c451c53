import { createReadStream } from 'node:fs';
import { Parser } from 'saxen';

/** Names are without their prefix, which differs from one program to another. */
export interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  text: string;
}

const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

/** Streams the elements of an XML file that have one of these names, each with all that it holds. */
export async function* elementsIn(path: string, ...names: string[]): AsyncGenerator<Element> {
  const open: Element[] = [];
  const complete: Element[] = [];
  const addText = (text: string): void => {
    const element = open.at(-1);
    if (element) element.text += text;
  };
  const parser = new Parser();
  parser.on('openTag', (tag, attributesOf, decode) => {
    const element: Element = { name: localName(tag), attributes: {}, children: [], text: '' };
    if (open.length === 0 && !names.includes(element.name)) return;
    for (const [name, value] of Object.entries(attributesOf()))
      element.attributes[localName(name)] = decode(value);
    open.at(-1)?.children.push(element);
    open.push(element);
  });
  parser.on('text', (text, decode) => addText(decode(text)));
  parser.on('cdata', addText);
  parser.on('closeTag', () => {
    const element = open.pop();
    if (element && open.length === 0) complete.push(element);
  });

  for await (const chunk of createReadStream(path, 'utf8') as AsyncIterable<string>) {
    parser.write(chunk);
    yield* complete.splice(0);
  }
  parser.end();
  yield* complete;
}
