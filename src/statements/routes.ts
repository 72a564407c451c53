import { DateTime } from 'luxon';
import { z } from 'zod';
import { listWrongfulCharges } from '../payments/wrongful-charges.ts';
import { type Route, route } from '../platform/route.ts';
import { applyStatement, reconciliation } from './apply.ts';
import { withDownloaded } from './file.ts';
import { wrongfulChargesCsv } from './report.ts';

const day = z.iso.date('must be a date such as 2026-09-18');

export const statementRoutes: Route[] = [
  route({
    method: 'post',
    path: '/v1/statements',
    caller: 'operator',
    summary: "Apply a statement: CIELO03, or the portal's CSV",
    query: z.object({ name: z.string().max(200).default('upload'), dryRun: z.stringbool().default(false) }),
    takesFile: true,
    response: reconciliation,
    handle: async (ctx, { query, file, caller }) => ({
      json: await withDownloaded(file.stream, file.statedBytes, (path) =>
        applyStatement(ctx, { path, ...query, operator: caller }),
      ),
    }),
  }),
  route({
    method: 'get',
    path: '/v1/reports/wrongful-charges.csv',
    caller: 'operator',
    summary: 'The wrongful charges found between two days of business time, both included',
    query: z
      .object({ from: day.default('2000-01-01'), to: day.default('2999-12-31') })
      .refine(({ from, to }) => from <= to, { path: ['to'], message: 'must not be before from' }),
    response: 'text/csv',
    async handle({ db, settings, now }, { query }) {
      const startOf = (date: string, days = 0): Date =>
        DateTime.fromISO(date, { zone: settings.calendar.zone }).plus({ days }).toJSDate();
      const charges = await listWrongfulCharges(db, startOf(query.from), startOf(query.to, 1));
      return {
        download: {
          name: 'wrongful-charges.csv',
          text: wrongfulChargesCsv(charges, { settings, now: now() }),
        },
      };
    },
  }),
];
