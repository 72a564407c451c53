import { DateTime } from 'luxon';
import { z } from 'zod';
import { Failure } from '../../platform/failure.ts';
import type { Message } from '../../platform/message.ts';
import { DEFAULT_ZONE } from '../../platform/time.ts';
import type {
  Answer,
  Connector,
  InsertResult,
  LookupResult,
  Order,
  Prepared,
  Tools,
} from '../../ports/connector.ts';
import { previewIn, saleCustomer } from './customer.ts';
import { saleLines } from './lines.ts';
import { TRYTON } from './messages.ts';
import { matchProducts } from './products.ts';
import { createdId, readReply } from './rpc.ts';
import { type Account, createSession, modelRequest } from './session.ts';

// Tryton gives these before it runs the method.
const TURNED_AWAY = [401, 403, 429];

const currencyRow = z.object({ id: z.int() });
const saleRow = z.object({
  id: z.int(),
  reference: z.string(),
  state: z.string(),
  total_amount: z.object({ decimal: z.string() }),
});

/** Makes one draft sale for each order. docs/orders/erp.md says what becomes of each part. */
export default function tryton({ env, call, lock }: Tools): Connector<Message> {
  const session = createSession(accountOf(env), call);
  let realId: number | undefined;

  // A sale takes the company's currency by default, and PIED's amounts are in reais whatever that is.
  async function currency(): Promise<number> {
    realId ??= (await session.search('currency.currency', [['code', '=', 'BRL']], ['id'], currencyRow))[0]
      ?.id;
    if (realId === undefined) throw new Failure(TRYTON.noCurrency());
    return realId;
  }

  async function prepare(order: Order, { preview }: { preview: boolean }): Promise<Prepared<Message>> {
    if (order.totalCents === null) return { rejected: TRYTON.noTotal() };
    // The customer comes last, so that an order refused for anything else leaves no party behind.
    const matched = await matchProducts(session, order.items);
    if ('rejected' in matched) return matched;
    const lines = saleLines(matched.items, order.freight, order.totalCents);
    const head = { reference: order.code, currency: await currency(), sale_date: dateOf(order, env) };
    const customer = await saleCustomer(session, lock, order, preview ? previewIn(env.LOCALE) : undefined);
    if ('rejected' in customer) return customer;

    const login = await session.login();
    const shown = preview ? { ...login, authorization: 'Session (hidden)' } : login;
    const sale = { ...head, ...customer, lines: [['create', lines]] };
    return { request: modelRequest(shown, 'sale.sale.create', [[sale]]) };
  }

  function readInsert(answer: Answer): InsertResult<Message> {
    if (answer.status === 401) session.drop();
    const reply = readReply(answer);
    if (reply.kind === 'refused') return { kind: 'rejected', words: reply.words };
    if (reply.kind === 'failed')
      return { kind: TURNED_AWAY.includes(answer.status) ? 'turned-away' : 'unknown', words: reply.words };
    const id = createdId.safeParse(reply.result);
    if (id.success) return { kind: 'inserted', erpId: String(id.data) };
    return { kind: 'unknown', words: TRYTON.notOneSale() };
  }

  async function lookUp(code: string): Promise<LookupResult> {
    // Staff may have typed the reference with spaces around it.
    const domain = [['reference', 'like', `%${code.replace(/[%_\\]/g, '_')}%`]];
    const similar = await session.search(
      'sale.sale',
      domain,
      ['reference', 'state', 'total_amount'],
      saleRow,
    );
    const sales = similar.filter(({ reference }) => reference.trim() === code);
    const live = sales.filter(({ state }) => state !== 'cancelled');
    const sale = live[0] ?? sales[0];
    if (!sale) return { kind: 'not-found' };
    return {
      kind: 'found',
      erpId: String(sale.id),
      copies: Math.max(live.length, 1),
      totalCents: Math.round(100 * Number(sale.total_amount.decimal)),
      cancelled: live.length === 0,
    };
  }

  return { prepare, readInsert, lookUp };
}

/** With none, Tryton dates the sale on the day of its quotation. */
function dateOf({ createdAt }: Order, env: Tools['env']): object | null {
  if (!createdAt) return null;
  const zone = env.BUSINESS_TIMEZONE?.trim() || DEFAULT_ZONE;
  const { year, month, day } = DateTime.fromISO(createdAt, { zone });
  return { __class__: 'date', year, month, day };
}

function accountOf(env: Tools['env']): Account {
  const { ERP_URL: url, ERP_USER: user, ERP_PASSWORD: password } = env;
  if (url && user && password) return { url: url.endsWith('/') ? url : `${url}/`, user, password };
  const missing = ['ERP_URL', 'ERP_USER', 'ERP_PASSWORD'].filter((name) => !env[name]);
  throw new Failure(TRYTON.needsSettings({ settings: missing.join(' and ') }));
}
