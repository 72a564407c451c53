import type { Alert } from '../../ports/alerts.ts';

// Any line of an alert may quote an outside system or an operator, so each is escaped whole.

/** The link to the console has a line to itself. It is neither escaped nor cut, which would break it. */
const isLink = (line: string): boolean => /^https?:\/\/[\w.:%/?=-]{1,300}$/.test(line);

export const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

interface Fitting<Body> {
  escape?: (line: string) => string;
  write: (lines: string[]) => Body;
  fits: (body: Body) => boolean;
}

/** Shortens the longest lines until the body fits, so that a long quotation cannot push out what to do. */
export function fitted<Body>({ title, lines }: Alert, { escape = String, write, fits }: Fitting<Body>): Body {
  const all = [title, ...lines];
  for (let longest = Math.max(...all.map(({ length }) => length)); ; longest = Math.floor(0.9 * longest)) {
    const body = write(all.map((line) => (isLink(line) ? line : escape(cut(line, longest)))));
    if (fits(body) || longest <= 1) return body;
  }
}

/** Never between the two halves of a character. */
export function cut(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Slack reads <…> as a link or a mention, and decodes exactly these three entities. */
export function escapeForSlack(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Google Chat reads <…> so too, and has no way to escape it. */
export function withoutAngleBrackets(text: string): string {
  return text.replaceAll('<', '‹').replaceAll('>', '›');
}

/** Emphasis, code, links and tags anywhere; headings and lists at the start of a line. */
export function escapeMarkdown(text: string): string {
  return text
    .replace(/[\\*_~`|[\]<>]/g, '\\$&')
    .replace(/^( *)([#+-])/gm, '$1\\$2')
    .replace(/^( *\d+)([.)] )/gm, '$1\\$2');
}

const WORD_JOINER = '\u2060';

/** Some services find @name in plain text. An invisible character after the @ stops that, and an e-mail address needs none. */
export function withoutMentions(text: string): string {
  return text.replace(/(?<![A-Za-z0-9])@(?=\w)/g, `@${WORD_JOINER}`);
}

/** An Adaptive Card works out {{DATE(…)}} and {{TIME(…)}}. */
export function withoutCardFunctions(text: string): string {
  return text.replace(/\{(?=\{)/g, `{${WORD_JOINER}`);
}
