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
  { read, isSet }: Reader,
  { payments, timings }: BaseSettings,
): CieloSettings | undefined {
  const { baseUrl, duration, integer, token, tokens } = formats;
  const env = read('cielo', {
    CIELO_MERCHANT_ID: { format: token, needs: ['CIELO_MERCHANT_KEY'], meaning: 'Turns payments on.' },
    CIELO_MERCHANT_KEY: { format: token, needs: ['CIELO_MERCHANT_ID'], meaning: "The merchant's key." },
    CIELO_NOTIFICATION_SECRET: {
      format: tokens,
      meaning:
        "A list of secrets that may end Cielo's notification URL. Without it, every notification is refused.",
    },
    CIELO_API_URL: {
      format: baseUrl,
      default: 'https://api.cieloecommerce.cielo.com.br',
      meaning: 'Where sales, captures and voids go.',
    },
    CIELO_QUERY_URL: {
      format: baseUrl,
      default: 'https://apiquery.cieloecommerce.cielo.com.br',
      meaning: 'Where queries go.',
    },
    CIELO_TIMEOUT: { format: duration('5m'), default: '20s', meaning: 'The wait for one answer.' },
    CIELO_QUERY_RATE_LIMIT: {
      format: integer(1, 100_000),
      default: '20',
      meaning: 'Queries in any second, across the fleet.',
    },
    // 500: at 20 sales a second, no sale waits for room even if every call hangs to its timeout.
    CIELO_CONCURRENCY: {
      format: integer(1, 1000),
      default: '500',
      meaning: 'Sales in flight, in each `payments` process.',
    },
    // 12: what Cielo allows a merchant that has agreed nothing else with it.
    CIELO_MAX_INSTALLMENTS: {
      format: integer(1, 24),
      default: '12',
      meaning: 'The most instalments that your contract allows, up to 24. A payment with more gets 400.',
    },
  });
  if (!env.CIELO_MERCHANT_ID || !env.CIELO_MERCHANT_KEY) return undefined;
  return {
    merchantId: env.CIELO_MERCHANT_ID,
    merchantKey: env.CIELO_MERCHANT_KEY,
    apiUrl: env.CIELO_API_URL,
    queryUrl: env.CIELO_QUERY_URL,
    // A short deadline must still leave time to ask.
    timeout: isSet('CIELO_TIMEOUT') ? env.CIELO_TIMEOUT : Math.min(env.CIELO_TIMEOUT, payments.deadline / 5),
    queryRateLimit: env.CIELO_QUERY_RATE_LIMIT,
    // While Cielo is failing it gets a quarter of the queries, so that asking does not prolong its trouble.
    failedQueryCost: Math.max(SECOND, Math.min(4 * SECOND, timings.sales.grace)),
    concurrency: env.CIELO_CONCURRENCY,
    maxInstallments: env.CIELO_MAX_INSTALLMENTS,
    notificationSecrets: env.CIELO_NOTIFICATION_SECRET ?? [],
  };
}

export function readMerchantNumbers({ read }: Reader): string[] {
  const { CIELO_MERCHANT_NUMBER = [] } = read('statements', {
    CIELO_MERCHANT_NUMBER: {
      format: formats.numbers,
      meaning: 'A list of your store\'s numbers ("estabelecimento"). Without it, any store\'s file is taken.',
    },
  });
  return CIELO_MERCHANT_NUMBER;
}

export function credentials({ merchantId, merchantKey }: CieloSettings): Record<string, string> {
  return { MerchantId: merchantId, MerchantKey: merchantKey };
}
