// For the stand-in beside it, not for SAP Business One itself.

// An order that goes for approval gets this error, although a draft of it was saved.
const MAYBE_A_DRAFT = -2028;

/** @type {import('vigia/connector').ConnectorFactory} */
export default function sap({ env, call }) {
  const base = `${env.ERP_URL}/b1s/v1`;
  let cookie;

  async function session() {
    if (cookie) return { cookie };
    const body = JSON.stringify({
      CompanyDB: env.SAP_COMPANY,
      UserName: env.ERP_USER,
      Password: env.ERP_PASSWORD,
    });
    const { status, headers, text } = await call({ method: 'POST', url: `${base}/Login`, body });
    if (status !== 200) throw new Error(`HTTP ${status}: ${text}`);
    cookie = headers['set-cookie'].match(/(B1SESSION|ROUTEID)=[^;,]+/g).join('; ');
    return { cookie };
  }

  async function get(path) {
    const answer = await call({ method: 'GET', url: base + path, headers: await session() });
    if (answer.status === 401) cookie = undefined;
    return answer;
  }

  return {
    async prepare({ code, customer, items }) {
      const body = JSON.stringify({
        NumAtCard: code,
        CardCode: `C${customer.taxId}`,
        CardName: customer.name,
        DocumentLines: items.map(({ sku, name }) => ({ ItemCode: sku, ItemDescription: name })),
      });
      return { request: { method: 'POST', url: `${base}/Orders`, headers: await session(), body } };
    },

    readInsert({ status, text }) {
      if (status === 201) return { kind: 'inserted', erpId: String(JSON.parse(text).DocEntry) };
      if (status === 401) {
        cookie = undefined;
        return { kind: 'turned-away', words: text };
      }
      if (status !== 400) return { kind: 'unknown', words: text };
      const { code, message } = JSON.parse(text).error;
      return { kind: code === MAYBE_A_DRAFT ? 'unknown' : 'rejected', words: message.value };
    },

    async lookUp(code) {
      const path = `/Orders?$filter=${encodeURIComponent(`NumAtCard eq '${code.replaceAll("'", "''")}'`)}`;
      const first = await get(path);
      const { status, text } = first.status === 401 ? await get(path) : first;
      if (status !== 200) throw new Error(`HTTP ${status}: ${text}`);
      const { value } = JSON.parse(text);
      if (value.length === 0) return { kind: 'not-found' };
      return { kind: 'found', erpId: String(value[0].DocEntry), copies: value.length };
    },
  };
}
