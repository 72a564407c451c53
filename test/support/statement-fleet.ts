import { asFile, cielo03 } from '../../sandbox/cielo/statements.ts';
import { saoPaulo } from './replay.ts';

/** A fleet whose clock runs from a chosen moment, and can be put forward. */
export async function fleetAt(start, time, env = {}) {
  let offset = saoPaulo(time) - Date.now();
  const quiet = { PIED_WEBHOOK_SECRET: '', PIED_API_TOKEN: '' };
  const fleet = await start({
    now: () => new Date(Date.now() + offset),
    env: (world) => ({ ...quiet, ...(typeof env === 'function' ? env(world) : env) }),
  });
  return {
    ...fleet,
    jumpTo(later) {
      offset = saoPaulo(later) - Date.now();
    },
    paid: async (fields) => fleet.paymentReaches(await fleet.pay('approved', fields), 'confirmed'),
    apply: async (sales = fleet.cielo.sales, day = '2026-09-19') =>
      (await fleet.upload(asFile(cielo03(sales, day)))).json,
  };
}

export const NOON = '2026-09-18T12:00:00';
