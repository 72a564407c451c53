import { z } from 'zod';
import { Failure } from '../failure.ts';
import { FIELD, messageOfIssue, WITH_INPUT } from '../fields.ts';
import type { Text } from '../language.ts';
import type { Message } from '../message.ts';
import { inEnglish, TEMPLATES, textOf } from '../message.ts';
import { excerpt } from '../text.ts';

/** A refusal that the caller can act on. Over HTTP it is an RFC 9457 problem. */
export class Problem extends Failure {
  override name = 'Problem';
  readonly status: number;
  /** The last part of the problem's type, such as `not-found`. */
  readonly slug: string;
  readonly extra: object;
  /** For a person. A program gets `message`. */
  readonly words: Text;

  /** A plain string is a refusal that only a program gets, such as the shop. A `Text` is one that is never stored. */
  constructor(status: number, slug: string, detail: Text | Message, extra: object = {}) {
    const isText = typeof detail === 'object' && 'en' in detail;
    super(isText ? detail.en : detail);
    this.status = status;
    this.slug = slug;
    this.words = isText ? detail : textOf(detail);
    this.extra = extra;
  }
}

/** `what` ends the sentences "There is no …" and "Não existe …". */
export function notFound(what: Text | string): Problem {
  const { en, ptBR } = typeof what === 'string' ? { en: what, ptBR: what } : what;
  return new Problem(404, 'not-found', { en: `There is no ${en}.`, ptBR: `Não existe ${ptBR}.` });
}

export function wrongState(detail: Text | string): Problem {
  return new Problem(409, 'wrong-state', detail);
}

/** Parses a caller's input, or refuses it with a 400 that names each field and repeats no value. */
export function parseInput<T>(schema: z.ZodType<T>, input: unknown, whole = 'body'): T {
  const { data, error } = schema.safeParse(input, WITH_INPUT);
  if (!error) return data;
  const errors = error.issues
    .flatMap((issue): (Omit<WrongField, 'field'> & { path: PropertyKey[] })[] => {
      if (issue.code === 'unrecognized_keys')
        return issue.keys.map((key) => ({ path: [...issue.path, key], message: FIELD.unknown() }));
      const exact = TEMPLATES.has(issue.message) ? undefined : issue.message;
      return [{ path: issue.path, message: messageOfIssue(issue), exact }];
    })
    .slice(0, 20)
    .map(({ path, ...wrong }) => ({ field: excerpt(path.join('.'), 80) || whole, ...wrong }));
  throw invalidFields(errors);
}

/** The fields that a person fills in, or that a console address holds. */
const FIELD_NAMES = new Map(
  Object.entries({
    body: ['body', 'conteúdo'],
    case: ['case', 'caso'],
    code: ['code', 'código'],
    cursor: ['page', 'página'],
    from: ['from', 'data inicial'],
    group: ['group', 'grupo'],
    key: ['key', 'chave'],
    kind: ['kind', 'tipo'],
    limit: ['limit', 'limite'],
    name: ['name', 'nome'],
    operator: ['operator', 'operador'],
    order: ['order', 'pedido'],
    orders: ['orders', 'pedidos'],
    purchaseId: ['purchase', 'compra'],
    q: ['search', 'busca'],
    reason: ['reason', 'motivo'],
    requestId: ['request id', 'requisição'],
    since: ['since', 'desde'],
    state: ['state', 'estado'],
    status: ['status', 'situação'],
    sum: ['sum', 'soma'],
    taxId: ['CPF or CNPJ', 'CPF ou CNPJ'],
    to: ['to', 'data final'],
    unsent: ['not sent', 'não enviados'],
    version: ['version', 'versão'],
  }),
);

interface WrongField {
  field: string;
  message: Message;
  /** The validator's own words, which only a program gets. */
  exact?: string | undefined;
}

export function invalidFields(given: readonly WrongField[]): Problem {
  const errors = given.map(({ field, message, exact }) => ({ field, message: exact ?? inEnglish(message) }));
  const sentences = given.map(({ field, message }): Text => {
    const [en, ptBR] = FIELD_NAMES.get(field.replace(/^\w+\.\d+\.|\.\d+$/, '')) ?? [field, field];
    const why = textOf(message);
    return {
      en: `The field "${en}" was not accepted (${why.en}).`,
      ptBR: `O campo "${ptBR}" não foi aceito (${why.ptBR}).`,
    };
  });
  const inOne = (language: keyof Text): string =>
    [...new Set(sentences.map((each) => each[language]))].join(' ');
  const problem = new Problem(400, 'invalid-request', { en: inOne('en'), ptBR: inOne('ptBR') }, { errors });
  problem.message = errors.map(({ field, message }) => `${field}: ${message}`).join('; ');
  return problem;
}
