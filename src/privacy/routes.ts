import { z } from 'zod';
import { emailField } from '../platform/email-address.ts';
import { FIELD } from '../platform/fields.ts';
import { identifier, type Route, reasonBody, route } from '../platform/http/route.ts';
import { isPlaceholder, taxIdField } from '../platform/tax-id.ts';
import type { Runtime } from '../ports/runtime.ts';
import { erasePerson } from './erase.ts';
import { exportPerson, personExport, possiblyTheirsView } from './export.ts';
import { keysOf, tickedFields } from './ticked.ts';

export const LOOKUP_FIELDS = {
  taxId: taxIdField.refine((number) => !isPlaceholder(number), FIELD.notTaxId.code),
  email: emailField.toLowerCase(),
  purchaseId: identifier(100),
};

const personRequest = z
  .strictObject(LOOKUP_FIELDS)
  .partial()
  .extend(tickedFields.shape)
  .extend(reasonBody.shape)
  .refine(
    ({ taxId, email, purchaseId }) => [taxId, email, purchaseId].filter(Boolean).length === 1,
    'give exactly one of taxId, email and purchaseId',
  )
  .meta({ title: 'PersonRequest' });

const erasureView = z
  .object({
    id: z.uuid(),
    at: z.date(),
    operator: z.string(),
    orders: z.array(z.string()).describe('The codes of the orders that were erased'),
    payments: z.array(z.string()).describe('The ids of the payments that were erased'),
    events: z.int().describe('How many raw events held the person'),
    possiblyTheirs: possiblyTheirsView
      .extend({ events: z.array(z.string()) })
      .describe(
        "Records that have their name, e-mail address or tax number, and may be another person's. They were left as they are",
      ),
  })
  .meta({ title: 'Erasure' });

export const privacyRoutes: Route<Runtime>[] = [
  route({
    name: 'exportPerson',
    method: 'post',
    path: '/v1/privacy/export',
    caller: 'operator',
    role: 'admin',
    summary: "Export one person's data",
    body: personRequest,
    response: personExport,
    refuses: { 404: ['not-found'], 409: ['several-people', 'too-many'] },
    handle: async (ctx: Runtime, { body: { reason, orders, payments, ...lookup }, caller }) => ({
      headers: { 'cache-control': 'no-store' },
      json: await exportPerson(ctx, lookup, { orders, payments }, { operator: caller, reason }),
    }),
  }),
  route({
    name: 'erasePerson',
    method: 'post',
    path: '/v1/privacy/erase',
    caller: 'operator',
    role: 'admin',
    summary: "Erase one person's data. Unfinished work is refused with 409",
    body: personRequest,
    response: erasureView,
    refuses: { 404: ['not-found'], 409: ['several-people', 'too-many', 'unfinished-work', 'stale', 'busy'] },
    handle: async (ctx: Runtime, { body: { reason, orders, payments, ...lookup }, caller }) => {
      const erasure = await erasePerson(ctx, lookup, { orders, payments }, { operator: caller, reason });
      const { events, hasMore, ...records } = erasure.possiblyTheirs;
      return {
        json: { ...erasure, possiblyTheirs: { ...keysOf(records), events, ...(hasMore && { hasMore }) } },
      };
    },
  }),
];
