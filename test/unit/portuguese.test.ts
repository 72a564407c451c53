import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseAst } from 'vitest/node';
import { alertOf, mergeAlerts } from '../../src/cases/alerts.ts';
import { wordsFor } from '../../src/cases/words.ts';
import { FEATURES } from '../../src/features.ts';
import { ORDER_STUCK } from '../../src/orders/cases/stuck.ts';
import { languageOf } from '../../src/platform/language.ts';
import { englishIn, textOf } from '../support/english.ts';
import { sampleCases } from '../support/sample-cases.ts';

const settingsIn = (locale) => ({ locale, calendar: { zone: 'America/Sao_Paulo' }, web: {} });

function alertsOf(found, settings) {
  const [opened, closed] = [alertOf(settings, found, 'open'), alertOf(settings, found, 'closed')];
  const byHand = alertOf(settings, found, 'closed', { operator: 'ana', reason: 'conferido' });
  return [opened, closed, byHand, mergeAlerts(settings, opened, [opened])].map(({ title, lines }) =>
    [title, ...lines].join('\n'),
  );
}

test('the search for English finds it in text, in attributes and in every English alert', () => {
  expect(englishIn(textOf('<p>Última resposta: no answer</p>'))).toHaveLength(1);
  expect(englishIn(textOf('<input placeholder="Reason"><pre>the body</pre>'))).toHaveLength(1);
  for (const found of sampleCases)
    for (const alert of alertsOf(found, settingsIn('en'))) expect(englishIn(alert), alert).not.toEqual([]);
});

test('every kind of case, opened and closed, is told with no English', () => {
  expect(new Set(sampleCases.map(({ kind }) => kind))).toEqual(new Set(FEATURES.cases));
  const alerts = sampleCases.flatMap((found) => alertsOf(found, settingsIn('pt-BR')));
  const piedEvents = ['order.created', 'order.updated'];
  expect(alerts.flatMap((alert) => englishIn(alert, piedEvents))).toEqual([]);
});

test.for(['en', 'pt-BR'])(
  'in %s, no case holds a word of the code, and a CPF or CNPJ has its punctuation',
  (locale) => {
    const alerts = sampleCases.flatMap((found) => alertsOf(found, settingsIn(locale))).join('\n');
    expect(
      alerts.match(/\b(ruler|floor|gate|rescue|régua|piso|resgate|undefined|null|\w+-not-\w+)\b/g),
    ).toBeNull();
    const changed = sampleCases.find(({ kind }) => kind.name === 'order-changed');
    expect(wordsFor(languageOf(settingsIn(locale)), changed).happened).toMatch(
      /Cliente Exemplo, 529\.982\.247-25;.* Outra Ltda, 12\.ABC\.345\/01DE-35\./,
    );
  },
);

/** Every node of the build, which has no types to parse. It reaches the refusals that no test brings about. */
const nodes = readdirSync('src', { recursive: true })
  .filter((file) => /(?<!\.d)\.tsx?$/.test(file))
  .flatMap((file) =>
    nodesIn(parseAst(readFileSync(`dist/src/${file.replace(/tsx?$/, 'js')}`, 'utf8')), file),
  );

function nodesIn(node, file) {
  if (typeof node !== 'object' || node === null) return [];
  const below = Object.values(node).flatMap((child) => nodesIn(child, file));
  return node.type ? [{ ...node, file }, ...below] : below;
}

/** The text that is written out in an expression, with 1 for whatever is filled in. */
function writtenIn(node) {
  if (node?.type === 'TemplateLiteral') return [node.quasis.map(({ value }) => value.cooked).join('1')];
  if (node?.type === 'ConditionalExpression') return [node.consequent, node.alternate].flatMap(writtenIn);
  if (node?.type === 'ArrayExpression') return node.elements.flatMap(writtenIn);
  return typeof node?.value === 'string' ? [node.value] : [];
}

const nameOf = ({ callee }) => callee?.name ?? callee?.property?.name;

test('no Portuguese wording in the source holds English', () => {
  const wordings = nodes.flatMap((node) => {
    if (nameOf(node) === 'say' && node.file !== 'health/fleet/self-watch.ts')
      return writtenIn(node.arguments[1]);
    return node.type === 'Property' && node.key.name === 'ptBR' ? writtenIn(node.value) : [];
  });
  expect(wordings.length).toBeGreaterThan(500);
  expect(wordings.flatMap((wording) => englishIn(wording))).toEqual([]);
});

// Only the shop, PIED, Cielo or a health check gets these.
const FOR_PROGRAMS = [
  'Payments are off',
  'The security code cannot be passed on',
  'This Idempotency-Key was used for a payment',
  'This purchase already has a payment',
  'This purchase already has a charge',
  'This purchase may have a charge',
  "The shop's token lists",
  'The shop can cancel only',
  'The payment has changed since you saw it',
  'Neither store takes writes',
  'The API token is missing',
  'The notification secret',
  'The webhook secret',
  'tracked SKU',
  'Too little stock',
];

test('every refusal that an operator can meet has its Portuguese', () => {
  const detailAt = { Problem: 2, wrongState: 0, notFound: 0 };
  const refusals = nodes.filter((node) => Object.hasOwn(detailAt, nameOf(node)));
  const inEnglishAlone = refusals.flatMap((node) =>
    writtenIn(node.arguments[detailAt[nameOf(node)]])
      .filter((detail) => !FOR_PROGRAMS.some((start) => detail.startsWith(start)))
      .map((detail) => `${node.file}: ${detail}`),
  );
  expect(refusals.length).toBeGreaterThan(50);
  expect(inEnglishAlone).toEqual([]);
});

test('a late order that may be in the ERP is not said to be in the queue', () => {
  const language = languageOf({ locale: 'pt-BR', calendar: { zone: 'America/Sao_Paulo' } });
  const details = { why: 'ambiguous', since: '2026-09-18T15:00:00Z', answer: null };
  expect(wordsFor(language, { kind: ORDER_STUCK, subject: '1', details }).happened).not.toContain('fila');
});
