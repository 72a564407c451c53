import { type SimulatedCielo, startCielo } from './cielo/cielo.ts';
import { type SimulatedErp, startErp } from './erp.ts';
import { type Listener, startListener } from './listener.ts';
import { type SimulatedPied, startPied } from './pied/pied.ts';
import type { Wait } from './server.ts';

export interface AlertBody {
  text: string;
  kind: string;
  subject: string | null;
  status: 'open' | 'closed';
}

export interface ShopEvent {
  type: string;
  timestamp: string;
  data: { id: string; state: string };
}

/** Everything outside Vigia, on loopback. */
export interface World {
  pied: SimulatedPied;
  erp: SimulatedErp;
  cielo: SimulatedCielo;
  shop: Listener<ShopEvent>;
  alerts: Listener<AlertBody>;
  /** Settings that point every outside URL here, with timings that play each story in seconds. */
  settings: Record<string, string>;
  stop: () => Promise<void>;
}

export const LOGIN = 'admin:sandbox';

/** One more login for each lesser role, named after it. */
export const TEAM = {
  OPERATORS: `${LOGIN},viewer:sandbox,orders:sandbox,payments:sandbox`,
  OPERATOR_ROLES: 'viewer:viewer,orders:orders,payments:payments',
};

export const SHOP_TOKEN = 'sandbox-shop';

/** Seconds stand for the watchdog's minutes. */
export const SHORT_WATCH = {
  PIED_WATCHDOG_INTERVAL: '1s',
  PIED_WATCHDOG_PROBE_AFTER: '9s',
  PIED_WATCHDOG_LIMITE_MIN_COMERCIAL: '0.5',
  PIED_POLL_INTERVAL_SILENT: '4s',
};

/** On a working day PIED is never quiet for long: people keep making budgets. Gives the function that stops them. */
export function chatter({ pied }: World): () => Promise<void> {
  const timer = setInterval(() => void pied.webhook.send('budget.updated', { name: 'Orçamento' }), 2000);
  return async () => clearInterval(timer);
}

export async function startWorld(now: () => Date = () => new Date(), wait?: Wait): Promise<World> {
  const pied = await startPied(now, wait);
  const erp = await startErp(now, wait);
  const cielo = await startCielo(now, wait);
  const shop = await startListener<ShopEvent>(now, wait);
  const alerts = await startListener<AlertBody>(now, wait);

  const settings = {
    BIND_ADDRESS: '127.0.0.1',
    OPERATORS: LOGIN,
    BUSINESS_DAYS: 'mon-sun',
    BUSINESS_HOURS: '00:00-24:00',
    PIED_WEBHOOK_SECRET: pied.webhook.secret,
    PIED_API_URL: pied.url,
    PIED_API_TOKEN: pied.token,
    PIED_API_BUDGET: '1h',
    PIED_TIMEOUT: '2s',
    PIED_GATE_PRIMEIRA_CAPTURA_DESDE: new Date(now().getTime() - 86_400_000).toISOString(),
    ERP_URL: `${erp.url}/orders`,
    ERP_LOOKUP_URL: `${erp.url}/orders/{code}`,
    ERP_TOKEN: erp.token,
    ERP_TIMEOUT: '2s',
    ERP_RATE_LIMIT: '50',
    ORDER_STUCK_AFTER: '30s',
    INQUIRY_GRACE: '2s',
    API_TOKEN: SHOP_TOKEN,
    CIELO_MERCHANT_ID: cielo.merchantId,
    CIELO_MERCHANT_KEY: cielo.merchantKey,
    CIELO_API_URL: cielo.api.url,
    CIELO_QUERY_URL: cielo.query.url,
    CIELO_TIMEOUT: '2s',
    CIELO_NOTIFICATION_SECRET: 'sandbox-cielo',
    CARD_DATA_KEY: btoa('the sandbox encrypts with this..'),
    PAYMENT_DEADLINE: '20s',
    SHOP_WEBHOOK_URL: shop.url,
    SHOP_WEBHOOK_SECRET: `whsec_${btoa('the sandbox signs with this')}`,
    ALERT_WEBHOOK_URL: alerts.url,
    SWEEP_INTERVAL: '1s',
  };

  async function stop(): Promise<void> {
    await Promise.all([pied, erp, cielo, shop, alerts].map((server) => server.stop()));
  }

  return { pied, erp, cielo, shop, alerts, settings, stop };
}
