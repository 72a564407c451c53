import { z } from 'zod';
import type { Message } from './message.ts';
import { messages, TEMPLATES } from './message.ts';

/** What is wrong with one field of a request. A schema names one of these by its code, as in `.min(1, FIELD.noReason.code)`. */
export const FIELD = messages('field', {
  unknown: ['unknown field', 'campo desconhecido'],
  required: ['is required', 'é obrigatório'],
  noReason: ['say why', 'diga por quê'],
  hasControls: ['must hold no control characters', 'não pode ter caracteres de controle'],
  notDate: ['must be a date such as 2026-09-18', 'deve ser uma data como 2026-09-18'],
  beforeFrom: ['must not be before from', 'não pode ser antes da data inicial'],
  notTaxId: ['must be a CPF or a CNPJ', 'deve ser um CPF ou um CNPJ'],
  notRequestId: ['must be VG and 18 letters or digits', 'deve ser VG seguido de 18 letras ou dígitos'],
});

/** In place of Zod's own words, which are for programmers. */
const SCHEMA = messages('schema', {
  absent: ['is missing, and must be {expected}', 'está faltando, e deve ser {expected}'],
  wrongType: ['must be {expected}', 'deve ser {expected}'],
  wrongOption: ['must be one of the choices', 'deve ser uma das opções'],
  tooSmall: ['is under the minimum of {bound}', 'não chega ao mínimo de {bound}'],
  tooBig: ['is over the limit of {bound}', 'passa do limite de {bound}'],
  wrongFormat: ['is not written as expected', 'não está no formato esperado'],
  wrong: ['has a value that cannot be used', 'valor inválido'],
  /** A schema's own sentence, which is in English only. */
  rule: ['{words}', 'valor inválido'],
});

const TYPE = messages('type', {
  string: ['text', 'um texto'],
  number: ['a number', 'um número'],
  int: ['a whole number', 'um número inteiro'],
  boolean: ['true or false', 'verdadeiro ou falso'],
  object: ['an object', 'um objeto'],
  record: ['an object', 'um objeto'],
  array: ['a list', 'uma lista'],
});

/** Give it to `safeParse`, so that an issue shows whether its field was there at all. No message quotes the value. */
export const WITH_INPUT = { reportInput: true };

export function messageOfIssue(issue: z.core.$ZodIssue): Message {
  const words = issue.message;
  if (TEMPLATES.has(words)) return { code: words };
  if (!/^(Invalid|Too big|Too small|Unrecognized)/.test(words)) return SCHEMA.rule({ words });
  switch (issue.code) {
    case 'invalid_type': {
      const expected = Object.hasOwn(TYPE, issue.expected)
        ? TYPE[issue.expected as keyof typeof TYPE]()
        : issue.expected;
      return (issue.input === undefined ? SCHEMA.absent : SCHEMA.wrongType)({ expected });
    }
    case 'invalid_value':
      return SCHEMA.wrongOption();
    case 'too_small':
      return SCHEMA.tooSmall({ bound: String(issue.minimum) });
    case 'too_big':
      return SCHEMA.tooBig({ bound: String(issue.maximum) });
    case 'invalid_format':
      return SCHEMA.wrongFormat();
    default:
      return SCHEMA.wrong();
  }
}
