import { unescape } from 'node:querystring';
import type { Message } from '../../platform/message.ts';
import { withEachText } from '../../platform/message.ts';
import { excerpt } from '../../platform/text.ts';
import type { Request } from '../../ports/call.ts';

/** What must be masked in whatever an ERP, or its connector, gives a person to read. */
export interface Secrets {
  /** A setting: kept for good. Of a URL, only its login, its query and a key in its path are secret. */
  keep: (value: string | undefined) => void;
  /** A value of a connector's store: masked as a setting is, until many newer ones have come. */
  stored: (value: string | undefined) => void;
  /** Takes note of the tokens and cookies in a request or an answer. */
  learn: (headers: Record<string, unknown> | undefined, ...texts: (string | undefined)[]) => void;
  hide: (text: string) => string;
  /** Each piece of text as one short line. It is cut after masking, so that no half of a secret is left. */
  words: (message: Message) => Message;
  show: (request: Request) => Request;
}

const MASK = '***';

const NAMES =
  'token|secret|passw|pwd|senha|session|sessao|credential|signature|authoriz|cookie|(?:api|app|access|private).?key';
const FIELD = `[\\w.:-]{0,40}(?:${NAMES})[\\w.-]{0,40}`;

// A field with such a name, in JSON, in XML, and in a query, a form or an attribute.
const SECRET_FIELDS = [
  `"${FIELD}"\\s*:\\s*(?:"((?:[^"\\\\]|\\\\.)+)|(\\d+))`,
  `<${FIELD}(?:\\s[^>]{0,200})?>\\s*([^<\\s]+)`,
  `(?<![\\w.:-])${FIELD}=["']?([^&;,"'\\s]+)`,
].map((pattern) => new RegExp(pattern, 'gi'));

const PLAIN_HEADERS = /^(content-type|accept(-.*)?|user-agent|soapaction|prefer|x-request-id)$/i;

export function isSecretName(name: string): boolean {
  return new RegExp(`${NAMES}|(^|_)(key|pass|auth|chave)($|_)`, 'i').test(name);
}

// Masking anything shorter would garble the text around it.
const SHORTEST_KEPT = 4;
const SHORTEST_LEARNT = 6;
const LONGEST_LEARNT = 8000;

// Sessions come and go, and only recent ones can be quoted.
const MAX_LEARNT = 200;

// More than a full store holds.
const MAX_STORED = 3000;

/** Each secret with its spellings, the newest last. */
type Known = Map<string, string[]>;

function remember(known: Known, values: string[], limit = Infinity): void {
  for (const value of values) {
    const spellings = known.get(value) ?? spellingsOf(value);
    known.delete(value);
    known.set(value, spellings);
  }
  for (const oldest of known.keys()) if (known.size > limit) known.delete(oldest);
}

function secretsIn(value = ''): string[] {
  const url = /^https?:\/\//.test(value) ? URL.parse(value) : null;
  const parts = url ? secretsInUrl(url) : [value, ...secretsInJson(value)];
  return parts.filter(({ length }) => length >= SHORTEST_KEPT);
}

export function createSecrets(): Secrets {
  const [kept, stored, learnt]: [Known, Known, Known] = [new Map(), new Map(), new Map()];

  function learn(headers: Record<string, unknown> = {}, ...texts: (string | undefined)[]): void {
    const fromHeaders = Object.entries(headers)
      .filter(([name]) => isSecretName(name.replaceAll('-', '_')))
      .flatMap(([name, value]) => valuesInHeader(name, String(value)));
    const fromTexts = texts.flatMap((text = '') =>
      SECRET_FIELDS.flatMap((field) =>
        [...text.matchAll(field)].map(([, value, number]) => value ?? number ?? ''),
      ),
    );
    const values = [...fromHeaders, ...fromTexts.slice(0, MAX_LEARNT / 10)].filter(
      // A number beside a token is its lifetime.
      (value) =>
        value.length >= SHORTEST_LEARNT && value.length <= LONGEST_LEARNT && !/^\d{1,9}$/.test(value),
    );
    remember(learnt, values, MAX_LEARNT);
  }

  function hide(text: string): string {
    return [...kept.values(), ...stored.values(), ...learnt.values()]
      .flat()
      .filter((secret) => text.includes(secret))
      .sort((a, b) => b.length - a.length)
      .reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
  }

  function show({ method, url, headers = {}, body }: Request): Request {
    learn(headers, url, body);
    const shownHeaders = Object.entries(headers).map(([name, value = '']) => [
      name,
      PLAIN_HEADERS.test(name) ? hide(value) : MASK,
    ]);
    return {
      method,
      url: hide(url.replace(/\/\/[^/?#]*@/, `//${MASK}@`)),
      headers: Object.fromEntries(shownHeaders),
      ...(body !== undefined && { body: hide(body) }),
    };
  }

  function line(text: string): string {
    const start = text.slice(0, 10_000);
    learn({}, start);
    return excerpt(hide(start));
  }

  return {
    keep: (value) => remember(kept, secretsIn(value)),
    stored: (value) => remember(stored, secretsIn(value), MAX_STORED),
    learn,
    hide,
    words: (message) => withEachText(message, line),
    show,
  };
}

/** For a value whose name does not tell. A short one is more likely a word, and a number an id. */
export function mayBeSecret(value: string): boolean {
  return value.length >= 8 && !/^[\d.]{1,12}$/.test(value);
}

/** A setting may hold several secrets, which a connector then sends one by one. */
function secretsInJson(text: string): string[] {
  if (!text.startsWith('{')) return [];
  const fields = [...text.matchAll(/"([^"]+)"\s*:\s*"((?:[^"\\]|\\.)+)"/g)];
  return fields.flatMap(([, name = '', value = '']) =>
    isSecretName(name) || mayBeSecret(value) ? value : [],
  );
}

function secretsInUrl({ username, password, pathname, searchParams }: URL): string[] {
  const keysInPath = pathname.split('/').filter((part) => part.length >= 20 && /\d/.test(part));
  return [unescape(password || username), ...keysInPath, ...[...searchParams.values()].filter(mayBeSecret)];
}

function valuesInHeader(name: string, value: string): string[] {
  if (!/cookie/i.test(name)) {
    // Basic, and some sessions, are base64 of parts with colons between. The last part is the secret one.
    const credential = value.split(' ').at(-1) ?? '';
    return [credential, /^[ -~]*:([ -~]+)$/.exec(Buffer.from(credential, 'base64').toString())?.[1] ?? ''];
  }
  const cookies = value.matchAll(
    /(?:^|[;,]\s*)(?!path=|domain=|expires=|max-age=|samesite=)[^=;,\s]+="?([^;,"]+)/gi,
  );
  return [...cookies].map(([, cookie = '']) => cookie);
}

/** As it stands in a URL, a form, JSON, XML or base64, and in one of those inside another. */
function spellingsOf(secret: string): string[] {
  return [...new Set([...escapesOf(secret).flatMap(escapesOf), Buffer.from(secret).toString('base64')])];
}

function escapesOf(text: string): string[] {
  const inJson = JSON.stringify(text).slice(1, -1);
  const inXml = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return [
    ...new Set([
      text,
      encodeURIComponent(text.toWellFormed()),
      new URLSearchParams({ '': text }).toString().slice(1),
      inJson,
      inJson.replaceAll('/', '\\/'),
      inXml,
      inXml.replaceAll('"', '&quot;').replaceAll("'", '&apos;'),
      text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`),
    ]),
  ];
}
