import * as formats from '../../platform/config/formats.ts';
import type { Reader } from '../../platform/config/reader.ts';
import type { BaseSettings } from '../../platform/config/settings.ts';
import { SECOND } from '../../platform/time.ts';

export interface CieloSettings {
  merchantId: string;
  merchantKey: string;
  apiUrl: string;
  queryUrl: string;
  timeout: number;
  queryRateLimit: number;
  failedQueryCost: number;
  concurrency: number;
  maxInstallments: number;
  notificationSecrets: string[];
}

/** Gives nothing where no merchant is set, which is what turns payments off. */
export function readCieloSettings(
  { optional, required, paired }: Reader,
  { payments, timings }: BaseSettings,
): CieloSettings | undefined {
  const { baseUrl, duration, integer, token } = formats;
  const merchantId = paired('CIELO_MERCHANT_ID', 'CIELO_MERCHANT_KEY', token);
  const merchantKey = paired('CIELO_MERCHANT_KEY', 'CIELO_MERCHANT_ID', token);
  const others = {
    apiUrl: required('CIELO_API_URL', baseUrl, 'https://api.cieloecommerce.cielo.com.br'),
    queryUrl: required('CIELO_QUERY_URL', baseUrl, 'https://apiquery.cieloecommerce.cielo.com.br'),
    // A short deadline must still leave time to ask.
    timeout: optional('CIELO_TIMEOUT', duration('5m')) ?? Math.min(20 * SECOND, payments.deadline / 5),
    queryRateLimit: required('CIELO_QUERY_RATE_LIMIT', integer(1, 100_000), '20'),
    // While Cielo is failing it gets a quarter of the queries, so that asking does not prolong its trouble.
    failedQueryCost: Math.max(SECOND, Math.min(4 * SECOND, timings.sales.grace)),
    // 500: at 20 sales a second, no sale waits for room even if every call hangs to its timeout.
    concurrency: required('CIELO_CONCURRENCY', integer(1, 1000), '500'),
    // 12: what Cielo allows a merchant that has agreed nothing else with it.
    maxInstallments: required('CIELO_MAX_INSTALLMENTS', integer(1, 24), '12'),
    notificationSecrets: optional('CIELO_NOTIFICATION_SECRET', formats.tokens) ?? [],
  };
  return merchantId && merchantKey ? { merchantId, merchantKey, ...others } : undefined;
}

export function credentials({ merchantId, merchantKey }: CieloSettings): Record<string, string> {
  return { MerchantId: merchantId, MerchantKey: merchantKey };
}
