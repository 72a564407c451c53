import { ROOT } from '../support/processes.ts';

const MODULES = [
  'cli/wiring',
  'src/calls/breaker',
  'src/calls/call',
  'src/orders/actions',
  'src/orders/delivery/deliver',
  'src/orders/doubt',
  'src/orders/intake/observe',
  'src/orders/order',
  'src/orders/state-case',
  'src/payments/accept',
  'src/payments/actions',
  'src/payments/doubt',
  'src/payments/payment',
  'src/payments/refunds/request',
  'src/payments/refunds/void',
  'src/payments/request',
  'src/payments/sales/charge',
  'src/platform/http/problem',
  'src/platform/stuck',
];

/** The built product, or a copy of it with a safeguard cut out. */
export async function loadProduct(build = `${ROOT}dist`) {
  const load = (name) => import(`${build}/${name}.js`);
  return {
    ...Object.assign({}, ...(await Promise.all(MODULES.map(load)))),
    orderRules: await load('src/orders/apply-rule'),
    paymentRules: await load('src/payments/apply-rule'),
  };
}
