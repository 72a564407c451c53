import { expect, test } from 'vitest';
import { blocksWith, codePattern, cutOrders } from '../../src/orders/inbox/raw-text.ts';
import { mentions } from '../../src/privacy/mentions.ts';

const [mine, theirs] = [
  '{"code":"1001","invoice":{"cpf":"X","note":"a } in text"}}',
  '{"code":"10012","name":"Zé"}',
];

test.for([
  [
    'a page',
    `{"code":200,"data":[${theirs},${mine},${theirs}]}`,
    `{"code":200,"data":[${theirs},"1001 […]",${theirs}]}`,
  ],
  ['a page that is cut short', `[${theirs},${mine.slice(0, -9)}`, `[${theirs},"1001 […]"`],
  ['one order after another', `${mine}\n${theirs}`, `"1001 […]"\n${theirs}`],
  ['a list with no codes', '[{"cpf":"X"},{"cpf":"Y"}]', '["[…]",{"cpf":"Y"}]'],
  ['lines that are not JSON', 'Ana;X\nZé;Y', '"[…]"\nZé;Y'],
])('one order is cut out of %s, and the others stay', ([, body, left]) => {
  expect(cutOrders(Buffer.from(body), /X/g, () => true).toString()).toBe(left);
});

test('a code is matched whole, and text in another character set stays as it was', () => {
  const cut = cutOrders(
    Buffer.from(`[${theirs},${mine}]`, 'latin1'),
    new RegExp(codePattern(['1001']), 'g'),
    () => true,
  );
  expect(cut).toEqual(Buffer.concat([Buffer.from(`[${theirs},`, 'latin1'), Buffer.from('"1001 […]"]')]));
});

test('a block is the smallest object that holds a match', () => {
  expect(blocksWith(`[${theirs},${mine}]`, /X/g)).toEqual(['{"cpf":"X","note":"a } in text"}']);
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
