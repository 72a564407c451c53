import { ROOT } from '../support/processes.ts';

const MODULES = [
  'src/calls/breaker',
  'src/calls/call',
  'src/calls/row-replay',
  'src/orders/actions',
  'src/orders/offers',
  'src/orders/delivery/deliver',
  'src/orders/image',
  'src/orders/intake/observe',
  'src/orders/order',
  'src/orders/state-case',
  'src/orders/store',
  'src/payments/accept',
  'src/payments/actions',
  'src/payments/captures/capture',
  'src/payments/captures/request',
  'src/payments/doubt',
  'src/payments/image',
  'src/payments/payment',
  'src/payments/refunds/request',
  'src/payments/refunds/void',
  'src/payments/replay',
  'src/payments/request',
  'src/payments/sales/charge',
  'src/payments/shop-events',
  'src/payments/states',
  'src/payments/stock/replay',
  'src/payments/store',
  'src/platform/config/reader',
  'src/platform/config/settings',
  'src/platform/http/problem',
  'src/platform/journal/entry',
  'src/platform/journal/journal',
  'src/platform/rows/images',
  'src/platform/stuck',
];

/** The built product, or a copy of it with a safeguard cut out. */
export async function loadProduct(build = `${ROOT}dist`) {
  return Object.assign({}, ...(await Promise.all(MODULES.map((name) => import(`${build}/${name}.js`)))));
}
