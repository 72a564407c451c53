import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { parseInput } from '../../src/platform/http/problem.ts';
import { MESSAGES, PARTS } from '../../src/platform/messages/catalogue.ts';
import { SLOT } from '../../src/platform/messages/message.ts';
import { readMessage } from '../../src/platform/messages/read.ts';
import { asTheyCame, inPortuguese, inWords } from '../../src/platform/messages/translate.ts';
import { englishIn } from '../support/english.ts';

const GROUPS = { ...MESSAGES, ...PARTS };
const entriesOf = (groups) =>
  Object.entries(groups).flatMap(([group, messages]) =>
    Object.entries(messages).map(([name, message]) => ({ code: `${group}.${name}`, group, name, message })),
  );
const slotsOf = (template) => [...template.matchAll(SLOT)].map(([, name, kind]) => ({ name, kind }));

const outsideWords = fc.stringMatching(/^[A-Zçã0-9$&<][a-zçã0-9$&<> .]{0,30}[a-z0-9]$/);
const plain = (arbitrary) => arbitrary.map((value) => ({ stored: String(value), reading: String(value) }));

/** A message as it is stored, and the code and parameters that it must be read back into. */
function made({ code, message }, depth = 0) {
  const inner = (groups) =>
    fc.oneof(
      ...entriesOf(groups)
        .filter((entry) => depth < 1 || slotsOf(entry.message.en).every(({ kind }) => !isNested(kind)))
        .map((entry) => made(entry, depth + 1)),
    );
  const valueOf = (kind) => {
    if (kind === 'number') return plain(fc.nat());
    if (kind === 'word') return plain(fc.stringMatching(/^[A-Z][\w.-]{0,20}$/));
    if (!kind) return plain(outsideWords);
    const { call, network, field } = MESSAGES;
    if (kind === 'message') return fc.oneof(plain(outsideWords), inner({ network, field }));
    return inner(kind === 'ours' ? { call, network, field } : { [kind]: GROUPS[kind] });
  };
  const values = fc.record(
    Object.fromEntries(slotsOf(message.en).map(({ name, kind }) => [name, valueOf(kind)])),
  );
  return values.map((given) => {
    const each = (part) =>
      Object.fromEntries(Object.entries(given).map(([name, value]) => [name, value[part]]));
    return {
      stored: message(each('stored')),
      reading: { code, template: message, parameters: each('reading') },
    };
  });
}

const isNested = (kind) => kind && kind !== 'number' && kind !== 'word';

test('every message is read back into its own code and parameters', () => {
  for (const entry of entriesOf(MESSAGES)) {
    fc.assert(
      fc.property(made(entry), ({ stored, reading }) => {
        expect(readMessage(stored), stored).toEqual(reading);
      }),
      { seed: 20260918, numRuns: 60 },
    );
  }
});

test('every message has the same parameters in Portuguese, and no English', () => {
  for (const { code, message } of entriesOf(GROUPS)) {
    const names = (template) => slotsOf(template).map(({ name }) => name);
    expect(new Set(names(message.ptBR)), code).toEqual(new Set(names(message.en)));
    expect(englishIn(message.ptBR.replace(SLOT, ''))).toEqual([]);
  }
});

test('a message that is written out somewhere, and not called, still stands there word for word', () => {
  const source = readdirSync('src', { recursive: true })
    .filter((file) => /\.tsx?$/.test(file) && !file.startsWith('platform/messages/'))
    .map((file) => readFileSync(`src/${file}`, 'utf8'))
    .join('\n');
  const isOthers = ({ group, code }) =>
    ['network', 'zod', 'type'].includes(group) || code === 'file.unknownStatus';
  const isUsed = ({ group, name, message }) =>
    source.includes(`${group.replace(/[A-Z]/g, '_$&').toUpperCase()}.${name}`) ||
    message.en
      .replace(SLOT, '\0')
      .split('\0')
      .every((literal) => source.includes(literal));
  expect(
    entriesOf(GROUPS)
      .filter((entry) => !isOthers(entry) && !isUsed(entry))
      .map(({ code }) => code),
  ).toEqual([]);
});

test.for([
  ['the lookup gave no answer (no answer in time)', 'a consulta ficou sem resposta (sem resposta a tempo)'],
  ['the answer is larger than 16 MiB', 'a resposta tem mais de 16 MiB'],
  [
    'PIED gave no answer (connect ECONNREFUSED 127.0.0.1:9)',
    'a PIED não respondeu (conexão recusada por 127.0.0.1:9 (ECONNREFUSED))',
  ],
  [
    'status 2, return code 4; listed; HTTP 200, but it is not valid JSON',
    'status 2, código de retorno 4; apenas listada; HTTP 200, mas não é um JSON válido',
  ],
  ['products.0.quantity: must be a number', 'products.0.quantity: deve ser um número'],
  [
    'payment.status: Invalid input: expected string, received number',
    'payment.status: deve ser um texto, e veio um número',
  ],
  ['The file is a PDF; export or save it as CSV.', 'O arquivo é um PDF; exporte ou salve como CSV.'],
  [
    'Line 3: the status "Waiting" is none of Aprovada, Não aprovada and Cancelada.',
    'Linha 3: o status "Waiting" não é Aprovada, Não aprovada nem Cancelada.',
  ],
])('what release 0.1.0 stored is worded: %s', ([stored, worded]) => {
  expect(inWords({ say: (_, ptBR) => ptBR }, stored)).toBe(worded);
  expect(inWords({ say: (en) => en }, stored)).toBe(stored);
});

test("an outside system's words stay as they came, even where they are a message of ours", () => {
  const ours = fc.oneof(...entriesOf(MESSAGES).map((entry) => made(entry, 1))).map(({ stored }) => stored);
  const { call, erp, tryton, named } = MESSAGES;
  fc.assert(
    fc.property(
      fc.oneof(
        ours,
        fc.string(),
        fc.tuple(fc.string(), ours).map((two) => two.join('; ')),
      ),
      (words) => {
        for (const stored of [
          asTheyCame(words),
          asTheyCame(call.answered({ status: 422, words })),
          named.word({ name: 'VG1', problem: asTheyCame(words) }),
          erp.mappingFailed({ words }),
          tryton.customerRefused({ words }),
        ])
          expect(inPortuguese(stored)).toContain(words);
      },
    ),
    { seed: 20260918, numRuns: 2000 },
  );
  expect(asTheyCame('Produto não cadastrado')).toBe('Produto não cadastrado');
});

test('text made of messages inside messages without end stays as it came', () => {
  for (const piece of ['a: ', 'status 2; ', '" and "', 'a: Line 1: ']) {
    const text = piece.repeat(3900 / piece.length);
    expect(inPortuguese(text).length).toBeGreaterThanOrEqual(text.length);
  }
  expect(inPortuguese('a: '.repeat(1000))).toBe('a: '.repeat(1000));
});

test('wrong input is refused in both languages, with the same fields as before for a program', () => {
  const schema = z.strictObject({
    reason: z.string().max(3),
    limit: z.int(),
    name: z.string().refine(() => false, 'has a rule of its own'),
  });
  let problem;
  try {
    parseInput(schema, { reason: 'long', name: '', extra: 1 });
  } catch (error) {
    problem = error;
  }
  expect(problem.words).toEqual({
    en: 'reason: Too big: expected string to have <=3 characters; limit: Invalid input: expected number, received undefined; name: has a rule of its own; extra: unknown field',
    ptBR: 'motivo: Grande demais: esperava que o texto tivesse <= 3 caracteres; limite: está faltando, e deve ser um número; nome: Entrada inválida; extra: campo desconhecido',
  });
  expect(problem.extra.errors[3]).toEqual({ field: 'extra', message: 'unknown field' });
});
