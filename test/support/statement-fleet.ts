import { asFile, cielo03 } from '../../sandbox/cielo/statements.ts';

/** A fleet that takes only payments, from a chosen moment on. */
export async function fleetAt(start, at, env = {}) {
  const quiet = { PIED_WEBHOOK_SECRET: '', PIED_API_TOKEN: '' };
  const fleet = await start({
    at,
    env: (world) => ({ ...quiet, ...(typeof env === 'function' ? env(world) : env) }),
  });
  return {
    ...fleet,
    paid: async (fields) => fleet.paymentReaches(await fleet.pay('approved', fields), 'confirmed'),
    apply: async (sales = fleet.cielo.sales, day = '2026-09-19') =>
      (await fleet.upload(asFile(cielo03(sales, day)))).json,
  };
}

export const NOON = '2026-09-18T12:00:00';
