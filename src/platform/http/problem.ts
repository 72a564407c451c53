import { z } from 'zod';
import type { Text } from '../language.ts';
import { FIELD } from '../messages/fields.ts';
import { inPortuguese } from '../messages/translate.ts';
import { excerpt } from '../text.ts';

/** A refusal that the caller can act on. Over HTTP it is an RFC 9457 problem. */
export class Problem extends Error {
  override name = 'Problem';
  readonly status: number;
  /** The last part of the problem's type, such as `not-found`. */
  readonly slug: string;
  readonly extra: object;
  readonly words: Text;

  /** A plain string is a message of the catalogue, or a refusal that only a program gets, such as the shop. */
  constructor(status: number, slug: string, detail: Text | string, extra: object = {}) {
    const words = typeof detail === 'string' ? { en: detail, ptBR: inPortuguese(detail) } : detail;
    super(words.en);
    this.status = status;
    this.slug = slug;
    this.words = words;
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
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  const errors = error.issues
    .flatMap((issue): { path: PropertyKey[]; message: string; ptBR?: string }[] =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => ({ path: [...issue.path, key], message: FIELD.unknown() }))
        : [{ ...issue, ptBR: portugueseOf(issue) }],
    )
    .slice(0, 20)
    .map(({ path, message, ptBR }) => ({ field: excerpt(path.join('.'), 80) || whole, message, ptBR }));
  throw invalidFields(errors);
}

const zodInPortuguese = z.locales.ptBR().localeError;

function portugueseOf(issue: z.core.$ZodIssue): string {
  const worded = inPortuguese(issue.message);
  return worded === issue.message ? (zodInPortuguese(issue as z.core.$ZodRawIssue) as string) : worded;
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

export function invalidFields(
  errors: readonly { field: string; message: string; ptBR?: string | undefined }[],
): Problem {
  const en = errors.map(({ field, message }) => `${field}: ${message}`);
  const ptBR = errors.map(
    ({ field, message, ptBR = inPortuguese(message) }) => `${FIELD_NAMES.get(field) ?? field}: ${ptBR}`,
  );
  return new Problem(
    400,
    'invalid-request',
    { en: en.join('; '), ptBR: ptBR.join('; ') },
    { errors: errors.map(({ field, message }) => ({ field, message })) },
  );
}
