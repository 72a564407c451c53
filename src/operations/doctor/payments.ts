import { listRequest, readSaleIds } from '../../adapters/cielo/queries.ts';
import { newestSaleBy } from '../../payments/queries.ts';
import { newRequestId } from '../../platform/call-once.ts';
import { deadlineIn } from '../../platform/outbound.ts';
import { plus, within } from '../../platform/time.ts';
import { type Check, fail, ok, PATIENCE, takesConnections, warn } from './check.ts';

export const paymentChecks: Record<string, Check> = {
  Payments({ settings: { cielo, shop, payments, grace } }) {
    if (!cielo.merchantId) return ok('are off');
    if (!shop.token) return warn('API_TOKEN is unset, so the shop is refused');
    if (3 * grace + cielo.timeout < payments.deadline) return ok('are on');
    return warn('PAYMENT_DEADLINE is under three times INQUIRY_GRACE, so a lost request may end escalated');
  },

  'Cielo sales': ({ settings: { cielo } }) => (cielo.merchantId ? takesConnections(cielo.apiUrl) : undefined),

  async 'Cielo queries'({ settings: { cielo, grace }, db, http }) {
    if (!cielo.merchantId) return undefined;
    const known = await within(PATIENCE, newestSaleBy(db, plus(new Date(), -grace))).catch(() => undefined);
    const listed = readSaleIds(
      await http.call(listRequest(cielo, known?.key ?? newRequestId()), deadlineIn(cielo.timeout)),
    );
    if (!listed.ok) return fail(`${listed.problem}; check CIELO_QUERY_URL and the merchant's key`);
    if (!known) return ok('answer; there is no sale to try yet');
    return listed.value.length > 0
      ? ok(`find request ${known.key}`)
      : fail(`do not find request ${known.key}, which has a sale; check CIELO_QUERY_URL`);
  },

  Statements({ settings: { cielo, statements } }) {
    if (statements.url) return takesConnections(statements.url);
    return cielo.merchantId
      ? warn('STATEMENT_URL is unset, so someone must upload the daily file')
      : undefined;
  },

  'Shop webhook': ({ settings: { shop } }) =>
    shop.webhookUrl ? takesConnections(shop.webhookUrl) : undefined,
};
