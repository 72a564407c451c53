import { expect } from 'vitest';
import { textOf } from '../support/english.ts';
import { newCode, sharedFleet, test } from '../support/fixtures.ts';
import { everyRoute } from '../support/routes.ts';

const fleet = await sharedFleet();
const AS_FORM = { 'content-type': 'application/x-www-form-urlencoded' };
const RAW = /Invalid \w+|Too (big|small)|expected (string|number|one of)|NaN|undefined|\[object/;

test.for(['en', 'pt-BR'])("no bad input gets a validator's own words or a failure, in %s", async (LOCALE) => {
  const web = await fleet.runWeb({ LOCALE });
  const code = newCode();
  await fleet.pied.pay(code);
  await fleet.orderReaches(code, 'delivered');
  const known = { orders: code, payments: (await fleet.pay('approved')).id, cases: 1 };
  const fields =
    'q cursor limit state status kind unsent from to operator group sum purchaseId requestId key since case reason version order by value id amount form view'.split(
      ' ',
    );
  const inputs = ['x'.repeat(1001), '%00', '-1', '99999999999', '1e30', '0000-01-01', 'a&FIELD=b'];
  const all = inputs.map((value) => fields.map((field) => `${field}=${value.replace('FIELD', field)}`));
  // One field alone gets past the checks that another would fail.
  const alone = [
    'cursor=99999999999',
    'cursor=9007199254740991',
    'from=0000-01-01',
    'to=9999-12-31',
    'q=%00',
    'operator=%00',
  ];
  const inForms = [
    'order=x',
    'order=1:%00',
    'from=x',
    'amount=x',
    'version=1e30',
    'case=99999999999&form=a&version=9',
  ].map((field) => `reason=a&${field}`);
  const wrong = [];
  for (const [method, route] of everyRoute(fleet.ctx).filter(([, path]) =>
    /^\/console(?!\/logout|\/s\w+\.)/.test(path),
  )) {
    const ids = route.includes(':') ? [known[route.split('/')[2]] ?? 'x', '99999999999', '%00'] : [''];
    for (const id of ids) {
      const tries =
        id === ids[0]
          ? [...all.map((each) => each.join('&').slice(0, 14_000)), ...(method === 'GET' ? alone : inForms)]
          : ['reason=a'];
      for (const input of tries) {
        const path = route.replace(/:\w+/, id);
        const { status, text } = await (method === 'GET'
          ? web.request('GET', `${path}?${input}`)
          : web.request('POST', path, { body: input, headers: AS_FORM }));
        const raw = RAW.exec(textOf(text));
        if (status >= 500 || raw) wrong.push(`${method} ${path} ${input.slice(0, 30)}: ${status} ${raw}`);
      }
    }
  }
  // The amount is read only in a form that is otherwise right, on a payment that can still be refunded.
  const payment = await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
  for (const amount of [...inputs, '0', '0,001', '1,2,3', '999999999999,99', '1&amount=2', 'R$']) {
    const { status, text } = await web.request('POST', `/console/payments/${payment.id}/refunds/new`, {
      body: `reason=a&version=${payment.version}&amount=${amount}`,
      headers: AS_FORM,
    });
    const isRefused = status < 500 && /Nothing was done|Nada foi feito/.test(text);
    if (!isRefused || RAW.test(textOf(text))) wrong.push(`a refund of ${amount.slice(0, 30)}: ${status}`);
  }
  expect([wrong, (await fleet.payment(payment)).refunds]).toEqual([[], []]);
  await web.stop();
});
