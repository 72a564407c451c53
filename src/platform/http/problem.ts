import { z } from 'zod';
import { Failure } from '../failure.ts';
import { FIELD, messageOfIssue, WITH_INPUT } from '../fields.ts';
import type { Text } from '../language.ts';
import type { Message } from '../message.ts';
import { inEnglish, textOf } from '../message.ts';
import { excerpt } from '../text.ts';

/** A refusal that the caller can act on. Over HTTP it is an RFC 9457 problem. */
export class Problem extends Failure {
  override name = 'Problem';
  readonly status: number;
  /** The last part of the problem's type, such as `not-found`. */
  readonly slug: string;
  readonly extra: object;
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
    .flatMap((issue): { path: PropertyKey[]; message: Message }[] =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => ({ path: [...issue.path, key], message: FIELD.unknown() }))
        : [{ path: issue.path, message: messageOfIssue(issue) }],
    )
    .slice(0, 20)
    .map(({ path, message }) => ({ field: excerpt(path.join('.'), 80) || whole, message }));
  throw invalidFields(errors);
}

/** The fields that a person fills in, or that a console address holds. */
const FIELD_NAMES = new Map(
  Object.entries({
    body: 'conteúdo',
    code: 'código',
    cursor: 'página',
    from: 'data inicial',
    key: 'chave',
    kind: 'tipo',
    limit: 'limite',
    name: 'nome',
    operator: 'operador',
    purchaseId: 'compra',
    q: 'busca',
    reason: 'motivo',
    requestId: 'requisição',
    state: 'estado',
    taxId: 'CPF ou CNPJ',
    to: 'data final',
    unsent: 'não enviados',
    version: 'versão',
  }),
);

export function invalidFields(given: readonly { field: string; message: Message }[]): Problem {
  const errors = given.map(({ field, message }) => ({ field, message: inEnglish(message) }));
  const en = errors.map(({ field, message }) => `${field}: ${message}`);
  const ptBR = given.map(
    ({ field, message }) => `${FIELD_NAMES.get(field) ?? field}: ${textOf(message).ptBR}`,
  );
  return new Problem(400, 'invalid-request', { en: en.join('; '), ptBR: ptBR.join('; ') }, { errors });
}
