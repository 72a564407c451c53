import { safeCallIn } from '../../calls/engine.ts';
import { newRequestId } from '../../calls/request-id.ts';
import { newestSaleBy } from '../../payments/queries.ts';
import { urlOf } from '../../payments/statements/expected.ts';
import { withSftp } from '../../payments/statements/sftp.ts';
import { GRACES_WITHOUT_CONTROL } from '../../platform/config/timings.ts';
import { dayOf } from '../../platform/days.ts';
import { inEnglish } from '../../platform/message.ts';
import { redisProblem } from '../../platform/redis.ts';
import { plus } from '../../platform/time.ts';
import type { Acquirer } from '../../ports/acquirer.ts';
import {
  type Check,
  directCall,
  type Finding,
  fail,
  ok,
  orNothing,
  PATIENCE,
  type Probes,
  takesConnections,
  warn,
} from './check.ts';

export function paymentChecks(acquirer: Acquirer): Record<string, Check> {
  return {
    Payments({ settings: { shop, payments, timings } }) {
      if (shop.tokens.length === 0) return warn('API_TOKEN is unset, so the shop is refused');
      if (shop.tokens.some((token) => token.length < 16) && shop.tokens.some((token) => token.includes(',')))
        return warn(
          'each part of API_TOKEN between commas is a token of its own, and one is under 16 characters',
        );
      const longestInquiry = GRACES_WITHOUT_CONTROL * timings.sales.grace + acquirer.limits.sale.timeout;
      if (longestInquiry < payments.deadline) return ok('are on');
      return warn(
        'PAYMENT_DEADLINE is under three times INQUIRY_GRACE, so a lost request may end escalated; for a slow ERP, set ERP_INQUIRY_GRACE instead',
      );
    },

    [`${acquirer.name} sales`]: () => takesConnections(acquirer.url),
    [`${acquirer.name} queries`]: (probes: Probes) => checkQueries(probes, acquirer),

    Statements(probes) {
      const { statements } = probes.settings;
      if (statements.url?.startsWith('sftp:'))
        return withSftp(statements, { withinMs: PATIENCE }, async (server) =>
          ok(
            `takes the login; files for today: ${(await server.list(urlOf(statements.url as string, dayOf(probes.settings, new Date())))).length}`,
          ),
        );
      if (statements.url) return takesConnections(statements.url);
      return warn('STATEMENT_URL is unset, so someone must upload the daily file');
    },

    'Shop webhook': ({ settings: { shop } }) =>
      shop.webhookUrl ? takesConnections(shop.webhookUrl) : undefined,
  };
}

async function checkQueries(probes: Probes, acquirer: Acquirer): Promise<Finding> {
  const settledBy = plus(new Date(), -probes.settings.timings.sales.grace);
  const newest = await orNothing(newestSaleBy(probes.db, settledBy));
  const known = newest && plus(newest.writtenAt, acquirer.queryMemory) > settledBy ? newest : undefined;
  const limit = acquirer.limits.query;
  const call = (await redisProblem(probes.redis))
    ? directCall(probes, limit.timeout)
    : safeCallIn(probes, limit);
  const has = await acquirer.hasSale(call, known?.key ?? newRequestId());
  if (!has.ok) return fail(`${inEnglish(has.problem)}; ${acquirer.queryAdvice}`);
  if (!known) return ok('answer; there is no sale to try yet');
  return has.value
    ? ok(`find request ${known.key}`)
    : fail(`do not find request ${known.key}, which has a sale; ${acquirer.queryAdvice}`);
}
