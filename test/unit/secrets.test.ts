import { expect, test } from 'vitest';
import { createSecrets } from '../../src/adapters/erp/secrets.ts';

const KEY = 'k3y/"with&marks';

function keeping(...values) {
  const secrets = createSecrets();
  for (const value of values) secrets.keep(value);
  return secrets;
}

test.for([
  ['as it is', KEY],
  ['in JSON', JSON.stringify({ k: KEY })],
  ['in JSON as PHP writes it', JSON.stringify({ k: KEY }).replaceAll('/', '\\/')],
  ['in JSON inside a form', new URLSearchParams({ order: JSON.stringify({ k: KEY }) }).toString()],
  ['in JSON inside JSON', JSON.stringify({ error: JSON.stringify({ k: KEY }) })],
  ['in XML', '<k>k3y/&#34;with&#38;marks</k>'],
])('a setting is masked %s', ([, text]) => {
  expect(keeping(KEY).hide(text)).toMatch(/^(?!.*marks).*\*\*\*/);
});

test("a URL's login, query and key are masked, and its host and route are not", () => {
  const url = 'https://me:hunter22@erp.example/hook/a1b2c3d4e5f6g7h8i9j0k1/orders?k=abcdefgh1&store=1';
  expect(keeping(url).show({ method: 'POST', url }).url).toBe(
    'https://***@erp.example/hook/***/orders?k=***&store=1',
  );
});

test('a session is masked once it has been seen, in a cookie, a field or a header', () => {
  const secrets = keeping();
  secrets.learn(
    { 'set-cookie': 'B1SESSION=from-cookie; Path=/orders, ROUTE=.node01' },
    '{"access_token": "from-field"}',
  );
  secrets.learn({ authorization: `Session ${btoa('admin:1:from-header')}` });
  expect(secrets.words('from-cookie from-field from-header /orders')).toBe('*** *** *** /orders');
});

test('the parts of a setting that is JSON are masked one by one', () => {
  const secrets = keeping('{"chave": "K3yK", "pwd": "correct horse battery", "loja": "1"}');
  expect(secrets.words('K3yK, correct horse battery, 1')).toBe('***, ***, 1');
});

test("a session's lifetime is no secret", () => {
  const secrets = keeping();
  secrets.learn({}, '{"SessionTimeout":260100}');
  expect(secrets.words('order 260100001')).toBe('order 260100001');
});

test('a secret that straddles the cut of a long answer leaves no half', () => {
  expect(keeping(KEY).words(`${'x'.repeat(494)} ${KEY}`)).not.toContain('k3y');
});
