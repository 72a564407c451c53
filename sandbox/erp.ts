import { createFaults, type Faults } from './faults.ts';
import { type Call, type Handling, type Reply, replying, type Server, serve, type Wait } from './server.ts';

export interface ErpEntry {
  code: string;
  /** Null for an order that staff typed in. */
  body: Record<string, unknown> | null;
  requestId: string | null;
  at: number;
  /** The lookup gives these two where they are set. */
  totalCents?: number | undefined;
  cancelled?: boolean | undefined;
}

type Sale = Pick<ErpEntry, 'totalCents' | 'cancelled'>;

/** An ERP that only inserts: the same order sent twice is two entries. */
export interface SimulatedErp extends Server {
  token: string;
  ledger: ErpEntry[];
  /** Every request that arrived, whatever became of it. */
  calls: { kind: 'insert' | 'lookup'; code: string; at: number }[];
  inserts: Faults;
  lookups: Faults;
  /** How long a new entry stays hidden from the lookup. */
  lookupLag: number;
  /** Whether the lookup says how many copies it holds, which the contract leaves optional. */
  countsCopies: boolean;
  entriesOf: (code: string) => ErpEntry[];
  typeIn: (code: string, sale?: Sale) => void;
  /** Staff delete every sale under this code. */
  remove: (code: string) => void;
}

/** The product that this ERP does not know. It refuses any order that holds it. */
export const UNKNOWN_SKU = 'DESCONTINUADO';

export async function startErp(now: () => Date = () => new Date(), wait?: Wait): Promise<SimulatedErp> {
  const byCode = new Map<string, ErpEntry[]>();

  function enter(code: string, body: ErpEntry['body'], requestId: string | null, sale?: Sale): void {
    const entry = { code, body, requestId, at: now().getTime(), ...sale };
    erp.ledger.push(entry);
    byCode.set(code, [...erp.entriesOf(code), entry]);
  }

  function insert({ body, headers }: Call): Handling {
    const order = JSON.parse(body) as { code?: string; numero?: string; totalCents?: number };
    // `numero` is the code under the example mapping.
    const code = order.code ?? order.numero ?? '';
    erp.calls.push({ kind: 'insert', code, at: now().getTime() });
    const act = (): Reply => {
      if (body.includes(UNKNOWN_SKU)) return { status: 422, body: `Produto ${UNKNOWN_SKU} não cadastrado` };
      enter(code, order, String(headers['x-request-id']), { totalCents: order.totalCents });
      return { status: 201, body: { id: erp.ledger.length } };
    };
    return { act, fault: erp.inserts.take(code) };
  }

  function lookUp(code: string): Handling {
    erp.calls.push({ kind: 'lookup', code, at: now().getTime() });
    const isVisible = ({ at }: ErpEntry): boolean => at + erp.lookupLag <= now().getTime();
    const act = (): Reply => {
      const visible = erp.entriesOf(code).filter(isVisible);
      const live = visible.filter(({ cancelled }) => !cancelled);
      const entry = live[0] ?? visible[0];
      if (!entry) return { status: 404 };
      const copies = erp.countsCopies ? Math.max(live.length, 1) : undefined;
      return { status: 200, body: { totalCents: entry.totalCents, cancelled: entry.cancelled, copies } };
    };
    return { act, fault: erp.lookups.take(code) };
  }

  const server = await serve((call) => {
    if (call.headers.authorization !== `Bearer ${erp.token}`) return replying(401);
    const [, route, code] = call.url.pathname.split('/');
    if (route !== 'orders') return replying(404);
    return call.method === 'POST' ? insert(call) : lookUp(decodeURIComponent(code ?? ''));
  }, wait);

  const erp: SimulatedErp = {
    ...server,
    token: 'erp-sandbox-token',
    ledger: [],
    calls: [],
    inserts: createFaults(),
    lookups: createFaults(),
    lookupLag: 0,
    countsCopies: false,
    entriesOf: (code) => byCode.get(code) ?? [],
    typeIn: (code, sale) => enter(code, null, null, sale),
    remove(code) {
      erp.ledger = erp.ledger.filter((entry) => entry.code !== code);
      byCode.delete(code);
    },
  };
  return erp;
}
