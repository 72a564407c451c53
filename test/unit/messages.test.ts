import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import '../../cli/wiring.ts';
import { ERP } from '../../src/adapters/erp/messages.ts';
import { PIED } from '../../src/adapters/pied/messages.ts';
import { FILE, FILE_KIND, FILE_REFUSAL } from '../../src/adapters/sheets/messages.ts';
import { readAs } from '../../src/calls/json.ts';
import { CALL } from '../../src/calls/messages.ts';
import { messageOf } from '../../src/platform/failure.ts';
import { parseInput } from '../../src/platform/http/problem.ts';
import { inEnglish, JOINED, TEMPLATES, textOf } from '../../src/platform/message.ts';
import { englishIn } from '../support/english.ts';
import { launch, ROOT } from '../support/processes.ts';

const SLOT = /\{\w+\}/g;
const source = readdirSync('src', { recursive: true })
  .filter((file) => /\.tsx?$/.test(file))
  .map((file) => readFileSync(`src/${file}`, 'utf8'))
  .join('\n');
const groups = [...source.matchAll(/const (\w+) = messages\('([\w-]+)'/g)];
const stored = (message) => JSON.parse(JSON.stringify(message));

test('a process can word every message, whichever process stored it', async () => {
  const script = `await import('${ROOT}dist/cli/wiring.js');
    console.log([...(await import('${ROOT}dist/src/platform/message.js')).TEMPLATES.keys()].join())`;
  const running = launch(process.execPath, ['--input-type=module', '-e', script], {});
  await running.exited;
  const loaded = new Set(running.stdout.split(',').map((code) => code.split('.')[0]));
  expect([...loaded].sort()).toEqual(groups.map(([, , group]) => group).sort());
});

test('every message has no English in its Portuguese, and leaves out none of its parameters there', () => {
  for (const [code, [en, ptBR]] of TEMPLATES) {
    expect(englishIn(ptBR.replace(SLOT, '')), code).toEqual([]);
    // The English of these is a library's own sentence.
    if (en !== '{words}') expect(new Set(ptBR.match(SLOT)), code).toEqual(new Set(en.match(SLOT)));
  }
});

test('every message is used', () => {
  const named = groups.filter(([, , group]) => !['network', 'type'].includes(group));
  const unused = [...TEMPLATES.keys()].filter((code) =>
    named.some(
      ([, name, group]) => code.startsWith(`${group}.`) && !source.includes(code.replace(group, name)),
    ),
  );
  expect(unused).toEqual([]);
});

const refused = Object.assign(new Error('connect ECONNREFUSED 127.0.0.1:9'), {
  code: 'ECONNREFUSED',
  address: '127.0.0.1',
  port: 9,
});

test.for([
  [
    ERP.lookupUnanswered({ reason: CALL.noAnswer() }),
    'the lookup gave no answer (no answer in time)',
    'a consulta ficou sem resposta (sem resposta a tempo)',
  ],
  [
    PIED.noAnswer({ reason: messageOf(refused) }),
    'PIED gave no answer (connect ECONNREFUSED 127.0.0.1:9)',
    'a PIED não respondeu (conexão recusada por 127.0.0.1:9 (ECONNREFUSED))',
  ],
  [
    JOINED.list({ items: [CALL.status({ status: 503 }), CALL.notJson()] }),
    'HTTP 503; it is not valid JSON',
    'HTTP 503; não é um JSON válido',
  ],
  [
    readAs(z.object({ payment: z.object({ status: z.string() }) }), { payment: { status: 1 } }).problem,
    'payment.status: must be text',
    'payment.status: deve ser um texto',
  ],
  [
    FILE_REFUSAL.whole({ cause: FILE.notText({ kind: FILE_KIND.pdf() }) }),
    'The file is a PDF; export or save it as CSV.',
    'O arquivo é um PDF; exporte ou salve como CSV.',
  ],
])('a stored message is worded in either language: $1', ([message, en, ptBR]) => {
  expect(textOf(stored(message))).toEqual({ en, ptBR });
});

test('outside text, and what an older release stored, is shown as it is, even where it reads like a message', () => {
  const lookalikes = fc.constantFrom(
    'no answer in time',
    '{status}',
    '$&',
    'call.noAnswer',
    JSON.stringify(CALL.noAnswer()),
  );
  fc.assert(
    fc.property(
      fc.oneof(
        lookalikes,
        fc.string().map((text) => `${text}.`),
      ),
      (words) => {
        expect(textOf(stored(words))).toEqual({ en: words, ptBR: words });
        expect(textOf(stored(CALL.answered({ status: 422, words }))).ptBR).toBe(`HTTP 422 ${words}`);
      },
    ),
    { seed: 20260918, numRuns: 500 },
  );
});

test('a message keeps only its own parameters, and an unknown code is shown as that code', () => {
  expect(CALL.status({ status: 500, text: 'a whole answer' })).toEqual({
    code: 'call.status',
    params: { status: '500' },
  });
  expect(inEnglish({ code: 'gone.away' })).toBe('gone.away');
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
  expect(problem.message).toBe(
    'reason: Too big: expected string to have <=3 characters; limit: Invalid input: expected number, received undefined; name: has a rule of its own; extra: unknown field',
  );
  expect(problem.words).toEqual({
    en: 'The field "reason" was not accepted (is over the limit of 3). The field "limit" was not accepted (is missing, and must be a number). The field "name" was not accepted (has a rule of its own). The field "extra" was not accepted (unknown field).',
    ptBR: 'O campo "motivo" não foi aceito (passa do limite de 3). O campo "limite" não foi aceito (está faltando, e deve ser um número). O campo "nome" não foi aceito (valor inválido). O campo "extra" não foi aceito (campo desconhecido).',
  });
  expect(problem.extra.errors[3]).toEqual({ field: 'extra', message: 'unknown field' });
});
