import { randomUUID } from 'node:crypto';

export interface CieloSale {
  paymentId: string;
  merchantOrderId: string;
  tid: string;
  amount: number;
  installments: number;
  customer: string;
  brand?: string;
  /** Why it was not approved, in Cielo's fields. */
  codes?: object | undefined;
  /** Cielo's own: 0 unfinished, 1 held, 2 charged, 3 denied, 10 voided, 11 refunded, 12 pending. */
  status: number;
  at: number;
  /** When a query by `merchantOrderId` starts to find it. */
  visibleAt: number;
  approvedAt?: number | undefined;
  /** Partial voids, each with when a query starts to show it. */
  voids: { amount: number; visibleAt: number }[];
  chargedBack?: boolean;
}

/** Every sale that the acquirer has made. It keeps no `merchantOrderId` unique. */
export interface Ledger {
  sales: CieloSale[];
  add: (sale: Pick<CieloSale, 'merchantOrderId' | 'amount'> & Partial<CieloSale>) => CieloSale;
  byId: (paymentId: string) => CieloSale | undefined;
  salesOf: (merchantOrderId: string) => CieloSale[];
  /** Sales whose money the customer is out of. */
  standing: () => CieloSale[];
}

export function createLedger(now: () => Date): Ledger {
  const sales: CieloSale[] = [];
  const ids = new Map<string, CieloSale>();
  const orders = new Map<string, CieloSale[]>();

  function current(sale: CieloSale): CieloSale {
    if (sale.status === 0 && (sale.approvedAt ?? Infinity) <= now().getTime()) sale.status = 2;
    return sale;
  }

  return {
    sales,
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
  };
}

export function voidedOf(voids: readonly { amount: number }[]): number {
  return voids.reduce((sum, { amount }) => sum + amount, 0);
}
