import { times } from './fixtures.ts';
import { saoPaulo } from './replay.ts';

// The outage of 18 September 2026, and the orders that were paid that morning.

export const PAYMENTS = {
  260082900: '09:12:00',
  260083184: '09:45:01',
  260083199: '10:21:30',
  260083202: '10:37:00',
};
export const on18th = (time) => `2026-09-18T${time}`;
export const OUTAGE = { from: on18th('07:59:26'), to: on18th('10:43:44') };
export const FLOOR = { PIED_GATE_PRIMEIRA_CAPTURA_DESDE: '2026-09-18' };

export const changedAt = (time) => ({
  orderCreated: saoPaulo(time).toISOString(),
  lastUpdate: saoPaulo(time).toISOString(),
});

export function putOrders(pied, count, first, fields) {
  for (const code of times(count, (index) => String(first + index))) pied.put(code, fields);
}
