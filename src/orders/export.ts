import type { z } from 'zod';
import type { Context } from '../platform/context.ts';
import { recordExport } from '../platform/history/exports.ts';
import { type CsvColumn, csvDownload } from '../platform/http/csv.ts';
import { periodOf } from '../platform/http/period.ts';
import type { Download } from '../platform/http/route.ts';
import { languageOf } from '../platform/language.ts';
import { taxId } from '../platform/tax-id.ts';
import type { Party } from '../ports/observation.ts';
import { customersSent } from './change-store.ts';
import { contentOf } from './known-content.ts';
import type { StoredOrder } from './order.ts';
import { deliveryTimeOf } from './order.ts';
import { forPeople, listOrders, ordersQuery, readOrders } from './queries.ts';
import { reversalOf } from './reversal.ts';
import { reversalName } from './sentences.ts';
import { standingOf } from './standing.ts';

export const ordersExportQuery = ordersQuery.omit({ limit: true, cursor: true });

type Row = StoredOrder & { sentTo: Party | null | undefined };

export async function exportOrders(
  ctx: Context,
  query: z.infer<typeof ordersExportQuery>,
  operator: string,
): Promise<Download> {
  const { db, settings } = ctx;
  const [language, moment] = [languageOf(settings), { settings, now: ctx.now() }];
  const { say } = language;
  const listing = await listOrders(
    db,
    forPeople({ ...query, period: periodOf(settings, query) }),
    readOrders,
  );
  async function* batches(): AsyncGenerator<Row[]> {
    for await (const orders of listing.batches()) {
      const sent = await customersSent(db, orders);
      yield orders.map((order) => ({ ...order, sentTo: sent.get(order.code) }));
    }
  }
  const columns: CsvColumn<Row>[] = [
    [say('Code', 'Código'), ({ code }) => code],
    [say('State', 'Estado'), (order) => standingOf(language, order, moment).label],
    [say('Paid', 'Pago'), ({ facts, paid }) => facts && paid],
    ['Total', ({ totalCents }) => ({ cents: totalCents })],
    [say('Customer', 'Cliente'), (order) => contentOf(order)?.customer?.name],
    [say('Tax number', 'CPF ou CNPJ'), (order) => taxId(contentOf(order)?.customer?.taxId)],
    [say('Installer', 'Integrador'), (order) => contentOf(order)?.installer?.name],
    [say('Name in PIED', 'Nome na PIED'), (order) => contentOf(order)?.name],
    [say('Created in PIED', 'Criado na PIED'), ({ orderCreatedAt }) => orderCreatedAt],
    [say('First seen', 'Primeira captura'), ({ firstSeenAt }) => firstSeenAt],
    [say('Delivered at', 'Entregue em'), deliveryTimeOf],
    [say('Id in the ERP', 'Id no ERP'), ({ erpId, missingSince }) => (missingSince ? null : erpId)],
    [
      say('Reversed in PIED', 'Desfeito na PIED'),
      (order) => {
        const reversal = reversalOf(order);
        return reversal && reversalName({ say }, reversal);
      },
    ],
    [say('Paid at', 'Pago em'), ({ paidAt }) => paidAt],
    [say('Customer sent', 'Cliente enviado'), ({ sentTo }) => sentTo?.name],
    [say('Tax number sent', 'CPF ou CNPJ enviado'), ({ sentTo }) => taxId(sentTo?.taxId)],
  ];
  await recordExport(ctx, 'orders', query, operator);
  return csvDownload(settings, 'orders.csv', columns, batches());
}
