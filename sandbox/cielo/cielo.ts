import { createFaults, type Faults } from '../faults.ts';
import { type Call, type Handling, type Reply, replying, type Server, serve, type Wait } from '../server.ts';
import { type CardStory, storyOf } from './cards.ts';
import { DAY, local } from './days.ts';
import { type CieloSale, createLedger, type Ledger, voidedOf } from './ledger.ts';
import { asFile, dailyFile, portalCsv } from './statements.ts';

/** An acquirer with no idempotency: every sale that arrives is a new charge. Writes and queries have a host each. */
export interface SimulatedCielo extends Ledger {
  api: Server;
  query: Server;
  /** Serves `/cielo03/<date>`, the file processed on that day, and `/portal.csv`. */
  files: Server;
  merchantId: string;
  merchantKey: string;
  /** Every request that arrived. `key` is its `MerchantOrderId`. */
  calls: {
    kind: 'sale' | 'query' | 'capture' | 'void';
    key: string;
    saleId?: string;
    at: number;
    body?: SaleBody;
  }[];
  /** Keyed by the card's token. */
  saleFaults: Faults;
  /** These three are keyed by `MerchantOrderId`. */
  queryFaults: Faults;
  captureFaults: Faults;
  voidFaults: Faults;
  fileFaults: Faults;
  /** Queries in any second, past which it answers 429. */
  queryLimit: number;
  indexLag: number;
  /** What Cielo has agreed with the merchant. */
  maxInstallments: number;
  /** Whether a `MerchantOrderId` that has a sale gets error 302. */
  refusesRepeats: boolean;
  listName: 'Payments' | 'Payment';
  /** Where it tells of a test card's chargeback. */
  notificationUrl?: string;
  stop: () => Promise<void>;
}

interface SaleBody {
  MerchantOrderId: string;
  Customer: { Name: string };
  Payment: {
    Amount: number;
    Installments: number;
    Capture?: boolean;
    CreditCard: { CardToken?: string; PaymentToken?: string; Brand: string };
  };
}

function shown(sale: CieloSale, at: number, extra?: object): object {
  const { paymentId: PaymentId, status: Status, tid: Tid, amount: Amount } = sale;
  const wasCaptured = Status === 2 || (Status >= 10 && Status <= 11 && !sale.isHold);
  const voided = voidedOf(sale.voids.filter(({ visibleAt }) => visibleAt <= at));
  return {
    MerchantOrderId: sale.merchantOrderId,
    Payment: {
      PaymentId,
      Status,
      Tid,
      Amount: sale.authorized ?? Amount,
      ...(wasCaptured && {
        CapturedAmount: Amount,
        CapturedDate: local(sale.capturedAt ?? sale.at).toFormat('yyyy-MM-dd HH:mm:ss'),
      }),
      ReturnCode: Status === 3 ? '05' : '6',
      ProofOfSale: Tid.slice(-8, -2),
      AuthorizationCode: Status === 3 ? undefined : '123456',
      VoidedAmount: Status >= 10 ? Amount : voided || undefined,
      Chargebacks: sale.chargedBack
        ? [{ Amount, CaseNumber: '1', ReasonCode: '104', Status: 'Received' }]
        : undefined,
      CreditCard: { Brand: sale.brand },
      ...sale.codes,
      ...extra,
    },
  };
}

// A query finds a sale for three months.
const QUERY_MEMORY = 91 * DAY;

const BRANDS = ['Visa', 'Master', 'Amex', 'Elo', 'Aura', 'JCB', 'Diners', 'Discover'];

/** The denial of instalments that Cielo does not take. Its manual names no code for a brand that has none. */
function denialOfPlan(
  { Amount, Installments, CreditCard }: SaleBody['Payment'],
  maxInstallments: number,
): CardStory | undefined {
  if (Installments <= 1) return undefined;
  if (['Diners', 'Discover', 'JCB'].includes(CreditCard.Brand)) return { status: 3 };
  if (Installments > maxInstallments) return { status: 3, codes: { ReturnCode: 'EB' } };
  return Amount / Installments < 500 ? { status: 3, codes: { ReturnCode: 'EE' } } : undefined;
}

function voidableUntil({ at, installments }: CieloSale): number {
  return at + (installments > 1 && installments <= 18 ? 690 : 330) * DAY;
}

/** The documents do not say what status a lapsed hold shows, so here it keeps that of a live one. */
function hasLapsed({ status, at, brand }: CieloSale, now: Date): boolean {
  return status === 1 && now.getTime() > at + (brand === 'Master' ? 7 : 15) * DAY;
}

// The documents name no number.
const MOST_CAPTURES = 10;

export async function startCielo(now: () => Date = () => new Date(), wait?: Wait): Promise<SimulatedCielo> {
  const ledger = createLedger(now);
  const recentQueries: number[] = [];

  function sell(body: SaleBody): Handling {
    const { MerchantOrderId: merchantOrderId, Customer, Payment } = body;
    const token = Payment.CreditCard.CardToken ?? Payment.CreditCard.PaymentToken ?? '';
    const brand = Payment.CreditCard.Brand;
    const {
      status = Payment.Capture ? 2 : 1,
      fault,
      hiddenFor = 0,
      approvedAfter,
      disputedAfter,
      voidCode,
      sales = 1,
      codes,
      answer,
    } = denialOfPlan(Payment, cielo.maxInstallments) ?? storyOf(token, brand);
    cielo.calls.push({ kind: 'sale', key: merchantOrderId, at: now().getTime(), body });
    if (!/^[A-Za-z0-9]{1,20}$/.test(merchantOrderId))
      return replying(400, [{ Code: 122, Message: 'MerchantOrderId is invalid' }]);
    if (!BRANDS.includes(brand)) return replying(400, [{ Code: 185, Message: 'Brand is not supported' }]);
    if (cielo.refusesRepeats && ledger.salesOf(merchantOrderId).length > 0)
      return replying(400, [{ Code: 302, Message: 'MerchantOrderId is duplicated' }]);

    function act(): Reply {
      const at = now().getTime();
      const fields = {
        merchantOrderId,
        status,
        amount: Payment.Amount,
        installments: Payment.Installments,
        customer: Customer.Name,
        brand,
        token,
        isHold: !Payment.Capture,
        codes,
        voidCode,
      };
      const timing = {
        visibleAt: at + Math.max(cielo.indexLag, hiddenFor),
        approvedAt: approvedAfter && at + approvedAfter,
      };
      const [sale] = Array.from({ length: sales }, () => ledger.add({ ...fields, ...timing }));
      if (disputedAfter) dispute(sale as CieloSale, disputedAfter);
      return { status: 201, body: shown(sale as CieloSale, at, answer) };
    }
    return { act, fault: cielo.saleFaults.take(token) ?? fault };
  }

  /** Only a charge can be disputed, so a hold waits for its capture. */
  function dispute(sale: CieloSale, after: number): void {
    setTimeout(() => {
      if (sale.status === 1) dispute(sale, after);
      if (sale.status !== 2) return;
      ledger.chargeBack(sale);
      const body = JSON.stringify({ PaymentId: sale.paymentId, ChangeType: 7 });
      if (cielo.notificationUrl)
        void Promise.allSettled([fetch(cielo.notificationUrl, { method: 'POST', body })]);
    }, after).unref();
  }

  function captureSale(sale: CieloSale | undefined, part: string | null): Handling {
    if (!sale) return replying(404);
    const key = sale.merchantOrderId;
    const earlier = cielo.calls.filter((call) => call.kind === 'capture' && call.key === key).length;
    cielo.calls.push({ kind: 'capture', key, saleId: sale.paymentId, at: now().getTime() });
    const act = (): Reply => {
      const error = (Code: number, Message: string): Reply => ({ status: 400, body: [{ Code, Message }] });
      const amount = part === null ? sale.amount : Number(part);
      if (earlier >= MOST_CAPTURES) return error(841, 'Status does not allow capture');
      if (sale.status !== 1 || hasLapsed(sale, now()) || !(amount > 0 && amount <= sale.amount))
        return error(308, 'Transaction not available to capture');
      ledger.capture(sale, amount);
      return {
        status: 200,
        body: { Status: 2, Tid: sale.tid, AuthorizationCode: '123456', ReturnCode: '6' },
      };
    };
    const ofCard = earlier === 0 ? storyOf(sale.token ?? '', sale.brand ?? '').captureFault : undefined;
    return { act, fault: cielo.captureFaults.take(key) ?? ofCard };
  }

  function voidSale(sale: CieloSale | undefined, part: string | null): Handling {
    if (!sale) return replying(404);
    cielo.calls.push({ kind: 'void', key: sale.merchantOrderId, at: now().getTime() });
    const act = (): Reply => {
      const answer = (ReturnCode: string): Reply => ({
        status: 200,
        body: { Status: sale.status, ReturnCode },
      });
      if (sale.status !== 1 && sale.status !== 2)
        return { status: 400, body: [{ Code: 309, Message: 'Transaction not available to void' }] };
      if (hasLapsed(sale, now()) || (sale.status === 1 && part !== null)) return answer('41');
      if (sale.chargedBack && !sale.chargebackUndoneAt) return answer('130');
      if (sale.voidCode) return answer(sale.voidCode);
      if (now().getTime() > voidableUntil(sale)) return answer('40');
      const left = sale.amount - voidedOf(sale.voids);
      const amount = part === null ? left : Number(part);
      if (amount > left) return answer('102');
      ledger.giveBack(sale, part === null ? undefined : amount, cielo.indexLag);
      return answer(amount < left ? '0' : '9');
    };
    return { act, fault: cielo.voidFaults.take(sale.merchantOrderId) };
  }

  function answerQuery(url: URL): Handling {
    const sale = ledger.byId(url.pathname.split('/')[3] ?? '');
    const key = sale?.merchantOrderId ?? url.searchParams.get('merchantOrderId') ?? '';
    const at = now().getTime();
    cielo.calls.push({ kind: 'query', key, at });
    while (at - (recentQueries[0] ?? at) >= 1000) recentQueries.shift();
    if (recentQueries.push(at) > cielo.queryLimit) return replying(429);

    const act = (): Reply => {
      const isRemembered = (one: CieloSale): boolean => one.at + QUERY_MEMORY > now().getTime();
      if (sale)
        return isRemembered(sale) ? { status: 200, body: shown(sale, now().getTime()) } : { status: 404 };
      const found = ledger
        .salesOf(key)
        .filter((one) => one.visibleAt <= now().getTime() && isRemembered(one));
      return found.length > 0
        ? {
            status: 200,
            body: { [cielo.listName]: found.map(({ paymentId }) => ({ PaymentId: paymentId })) },
          }
        : { status: 404 };
    };
    return { act, fault: cielo.queryFaults.take(key) };
  }

  const host = (handle: (call: Call) => Handling | false): Promise<Server> =>
    serve((call) => {
      if (call.headers.merchantid !== cielo.merchantId || call.headers.merchantkey !== cielo.merchantKey)
        return replying(401);
      return (call.url.pathname.startsWith('/1/sales') && handle(call)) || replying(404);
    }, wait);

  const cielo: SimulatedCielo = {
    ...ledger,
    api: await host(({ method, url, body }) =>
      method === 'POST'
        ? sell(JSON.parse(body) as SaleBody)
        : method === 'PUT' &&
          (url.pathname.endsWith('/capture') ? captureSale : voidSale)(
            ledger.byId(url.pathname.split('/')[3] ?? ''),
            url.searchParams.get('amount'),
          ),
    ),
    query: await host(({ method, url }) => method === 'GET' && answerQuery(url)),
    files: await serve(({ url }) => {
      const day = url.pathname.split('/')[2];
      // Reading each by its id approves those whose time has come.
      const sales = ledger.sales.map(({ paymentId }) => ledger.byId(paymentId) as CieloSale);
      const file = day ? dailyFile(sales, day) : asFile(portalCsv(sales));
      return { ...replying(200, file), fault: cielo.fileFaults.take(day ?? '') };
    }, wait),
    async stop() {
      await Promise.all([cielo.api, cielo.query, cielo.files].map((server) => server.stop()));
    },
    fileFaults: createFaults(),
    merchantId: '00000000-0000-4000-8000-000000000000',
    merchantKey: 'CIELOSANDBOXKEY',
    calls: [],
    saleFaults: createFaults(),
    queryFaults: createFaults(),
    captureFaults: createFaults(),
    voidFaults: createFaults(),
    queryLimit: 20,
    indexLag: 0,
    maxInstallments: 12,
    refusesRepeats: false,
    listName: 'Payments',
  };
  return cielo;
}
