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

/** Zod's own refusals. In English they keep its words. */
const SCHEMA = messages('schema', {
  absent: ['{words}', 'está faltando, e deve ser {expected}'],
  wrongType: ['{words}', 'deve ser {expected}'],
  wrongOption: ['{words}', 'deve ser um destes: {options}'],
  tooSmall: ['{words}', 'não chega ao mínimo de {bound}'],
  tooBig: ['{words}', 'passa do limite de {bound}'],
  wrongFormat: ['{words}', 'não está no formato esperado'],
  wrong: ['{words}', 'valor inválido'],
});

const TYPE = messages('type', {
  string: ['string', 'um texto'],
  number: ['number', 'um número'],
  int: ['int', 'um número inteiro'],
  boolean: ['boolean', 'verdadeiro ou falso'],
  object: ['object', 'um objeto'],
  record: ['record', 'um objeto'],
  array: ['array', 'uma lista'],
});

/** Give it to `safeParse`, so that an issue shows whether its field was there at all. No message quotes the value. */
export const WITH_INPUT = { reportInput: true };

export function messageOfIssue(issue: z.core.$ZodIssue): Message {
  const words = issue.message;
  if (TEMPLATES.has(words)) return { code: words };
  switch (issue.code) {
    case 'invalid_type': {
      const expected = Object.hasOwn(TYPE, issue.expected)
        ? TYPE[issue.expected as keyof typeof TYPE]()
        : issue.expected;
      return (issue.input === undefined ? SCHEMA.absent : SCHEMA.wrongType)({ words, expected });
    }
    case 'invalid_value':
      return SCHEMA.wrongOption({
        words,
        options: issue.values.map((value) => `"${String(value)}"`).join('|'),
      });
    case 'too_small':
      return SCHEMA.tooSmall({ words, bound: String(issue.minimum) });
    case 'too_big':
      return SCHEMA.tooBig({ words, bound: String(issue.maximum) });
    case 'invalid_format':
      return SCHEMA.wrongFormat({ words });
    default:
      return SCHEMA.wrong({ words });
  }
}
