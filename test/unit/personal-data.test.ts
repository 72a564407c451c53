import { expect, test } from 'vitest';
import { skimEvent } from '../../src/adapters/pied/skim.ts';
import { mentions } from '../../src/privacy/mentions.ts';

const [ana, ze] = [
  '{"code":"1001","invoice":{"cpf":"111.444.777-35","note":"a }, in text"}}',
  '{"code":"10012","finalValue":"odd","company":{"companyName":"Zé"}}',
];

test.for([
  ['a page', `{"data":{"items":[${ana},${ze}]}}`, ['1001', '10012'], ['11144477735', 'Zé']],
  [
    'a page that is cut short inside a party',
    `[${ze},${ana.slice(0, -9)}`,
    ['10012', '1001'],
    ['Zé', '11144477735'],
  ],
  [
    'a webhook that lacks its last bracket',
    `{"event":"order.updated","data":${ana}`,
    ['1001'],
    ['11144477735'],
  ],
  ['an order in Latin-1', Buffer.from(ze, 'latin1'), ['10012'], ['Zé']],
  ['lines that are not JSON', 'Ana;111.444.777-35\nZé;', [], []],
  ['lists nested 10,000 deep', '['.repeat(10_000) + ']'.repeat(10_000), [], []],
])('skimming %s gives the codes and parties that can be read', ([, body, codes, parties]) => {
  const skimmed = skimEvent({ body: Buffer.from(body) });
  expect([skimmed.codes, skimmed.parties.map(({ party }) => party.taxId ?? party.name)]).toEqual([
    codes,
    parties,
  ]);
});

const ANA = {
  name: 'Ana de Sá',
  taxId: '11144477735',
  email: 'ana@example.org',
  phone: '+55 (19) 98765-4321',
};

test.for([
  ['ANA DE SA ligou', true],
  ['CPF 111.444.777-35', true],
  ['111 444 777 35', true],
  ['escreva a Ana@Example.org.', true],
  ['ligue 98765 4321', true],
  ['Mariana de Sales, de Sá', false],
])('whether "%s" mentions a person, however they are written: %s', ([text, isMention]) => {
  expect(mentions(text, ANA)).toBe(isMention);
});
