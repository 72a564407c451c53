import { randomUUID } from 'node:crypto';
import { DAY, dayOf, local } from './days.ts';

export interface CieloSale {
  paymentId: string;
  merchantOrderId: string;
  tid: string;
  /** What it holds, or what it charged. */
  amount: number;
  /** For one that was captured later: what it held until then, and when that was. */
  authorized?: number;
  capturedAt?: number;
  installments: number;
  customer: string;
  brand?: string;
  token?: string;
  /** Why it was not approved, in Cielo's fields. */
  codes?: object | undefined;
  /** Cielo's own: 0 unfinished, 1 held, 2 charged, 3 denied, 10 voided, 11 refunded, 12 pending. */
  status: number;
  at: number;
  /** When a query by `merchantOrderId` starts to find it. */
  visibleAt: number;
  approvedAt?: number | undefined;
  /** It was asked for with no capture, so an approval only holds its amount. Of a voided one: it was never charged. */
  isHold?: boolean;
  /** The time that the daily file gives it, if that is not when it was made. */
  datedAt?: number | undefined;
  /** No daily file has it, or any of its voids. */
  isUnlisted?: boolean;
  /** Partial voids, each with when a query starts to show it. */
  voids: { amount: number; visibleAt: number; postedAt?: number }[];
  /** When the void of all that was left is posted. Any reversal with no such time is posted with its sale. */
  voidPostedAt?: number;
  /** The return code with which each void is refused. */
  voidCode?: string | undefined;
  chargedBack?: boolean;
  chargedBackAt?: number;
  chargebackUndoneAt?: number;
}

/** What Cielo's documents leave open about its daily files. Each holds for what happens from then on. */
export interface FileHabits {
  /** From this hour a sale is dated the next day, though it stays in its own day's file. */
  eveningFrom: number;
  /** How many days after its own a void is posted. */
  refundDelay: number;
  /** Whether a sale that is wholly voided on its own day is left out. */
  omitsVoidedAtOnce: boolean;
}

/** Every sale that the acquirer has made. It keeps no `merchantOrderId` unique. */
export interface Ledger {
  sales: CieloSale[];
  habits: FileHabits;
  add: (sale: Pick<CieloSale, 'merchantOrderId' | 'amount'> & Partial<CieloSale>) => CieloSale;
  byId: (paymentId: string) => CieloSale | undefined;
  salesOf: (merchantOrderId: string) => CieloSale[];
  /** Sales whose money the customer is out of. */
  standing: () => CieloSale[];
  /** Captures a hold, whole or in part, as the API and the portal do. */
  capture: (sale: CieloSale, part?: number) => void;
  /** Voids a part of a sale, or all that is left, as the API and the portal do. Queries show a part after `lag`. */
  giveBack: (sale: CieloSale, part?: number, lag?: number) => void;
  chargeBack: (sale: CieloSale) => void;
  /** The merchant has won the dispute. Only the daily file says so. */
  undoChargeback: (sale: CieloSale) => void;
}

export function createLedger(now: () => Date): Ledger {
  const sales: CieloSale[] = [];
  const ids = new Map<string, CieloSale>();
  const orders = new Map<string, CieloSale[]>();
  const habits = { eveningFrom: 24, refundDelay: 0, omitsVoidedAtOnce: false };

  function current(sale: CieloSale): CieloSale {
    if (sale.status === 0 && (sale.approvedAt ?? Infinity) <= now().getTime())
      sale.status = sale.isHold ? 1 : 2;
    return sale;
  }

  return {
    sales,
    habits,
    add(fields) {
      const at = now().getTime();
      const tid = `1020304050${String(sales.length + 1).padStart(8, '0')}AB`;
      const sale = {
        paymentId: randomUUID(),
        tid,
        installments: 1,
        customer: '',
        status: 2,
        at,
        visibleAt: at,
        ...(local(at).hour >= habits.eveningFrom && { datedAt: at + DAY }),
        voids: [],
        ...fields,
      };
      sales.push(sale);
      ids.set(sale.paymentId, sale);
      orders.set(sale.merchantOrderId, [...(orders.get(sale.merchantOrderId) ?? []), sale]);
      return sale;
    },
    byId(paymentId) {
      const sale = ids.get(paymentId);
      return sale && current(sale);
    },
    salesOf: (merchantOrderId) => (orders.get(merchantOrderId) ?? []).map(current),
    standing: () => sales.map(current).filter(({ status }) => status === 1 || status === 2),
    capture(sale, part = sale.amount) {
      Object.assign(sale, { status: 2, authorized: sale.amount, amount: part, capturedAt: now().getTime() });
    },
    giveBack(sale, part, lag = 0) {
      const at = now().getTime();
      const postedAt = at + habits.refundDelay * DAY;
      if (part !== undefined) sale.voids.push({ amount: part, visibleAt: at + lag, postedAt });
      if (part !== undefined && voidedOf(sale.voids) < sale.amount) return;
      // The file lists captured sales only, and so never a hold.
      sale.isUnlisted ||=
        sale.status === 1 || (habits.omitsVoidedAtOnce && dayOf(at) === dayOf(sale.capturedAt ?? sale.at));
      sale.isHold = sale.status === 1;
      sale.status = 10;
      sale.voidPostedAt = postedAt;
    },
    chargeBack(sale) {
      sale.chargedBack = true;
      sale.chargedBackAt = now().getTime();
    },
    undoChargeback(sale) {
      sale.chargebackUndoneAt = now().getTime();
    },
  };
}

export function voidedOf(voids: readonly { amount: number }[]): number {
  return voids.reduce((sum, { amount }) => sum + amount, 0);
}
