import { newCode, scratchFile } from './fixtures.ts';

export const KEY = 'the-connectors-own-key';

/** A connector for the sandbox's ERP. Each of `bad` runs first, for an order whose notes say "bad". */
export const connectorWith = (bad = {}) => `
  export default function ({ env, call }) {
    const headers = { Authorization: 'Bearer ' + env.ERP_TOKEN };
    return {
      async prepare(order, { preview }) {
        if (order.pied?.notes === 'bad') { ${bad.prepare ?? ''} }
        const body = { code: order.code, seller: order.pied.responsible, login: env.MY_LOGIN, preview };
        return { request: { method: 'POST', url: env.ERP_URL, headers, body: JSON.stringify(body) } };
      },
      readInsert({ status, text }) {
        if (text.includes('bad')) { ${bad.readInsert ?? ''} }
        return status === 201 ? { kind: 'inserted', erpId: JSON.parse(text).id } : { kind: 'rejected' };
      },
      async lookUp(code) {
        const { status, text } = await call({ method: 'GET', url: env.ERP_URL + '/' + code, headers });
        if (text.includes('bad')) { ${bad.lookUp ?? ''} }
        if (status !== 200 && status !== 404) throw new Error('HTTP ' + status);
        return { kind: status === 200 ? 'found' : 'not-found' };
      },
    };
  }`;

export const envFor = (context, source) => ({
  ERP_CONNECTOR: scratchFile(context, source, 'connector.mjs'),
  MY_LOGIN: KEY,
  ORDER_STUCK_AFTER: '3s',
});

export async function pay(fleet, fields, code = newCode()) {
  await fleet.pied.pay(code, fields);
  return code;
}
