import { z } from 'zod';
import { MAX_UNDER_WAY } from '../orders/checks/store.ts';
import { transact } from '../platform/db/transaction.ts';
import { periodQuery } from '../platform/http/period.ts';
import type { Route } from '../platform/http/route.ts';
import { route } from '../platform/http/route.ts';
import type { Runtime } from '../ports/runtime.ts';
import { checkAfresh, requireChecker } from './check.ts';
import { exportProof, proofExportQuery } from './export.ts';
import { provenPeriod } from './period.ts';
import { proofView, readProofView } from './view.ts';

export const proofRoutes: Route<Runtime>[] = [
  route({
    name: 'getProof',
    method: 'get',
    path: '/v1/proof',
    caller: 'operator',
    summary: "Read the stored proof, by default yesterday's",
    query: periodQuery,
    response: proofView,
    handle: async (ctx: Runtime, { query }) => ({
      json: await readProofView(ctx, provenPeriod({ settings: ctx.settings, now: ctx.now() }, query)),
    }),
  }),
  route({
    name: 'exportProof',
    method: 'get',
    path: '/v1/proof.csv',
    caller: 'operator',
    summary: "Export the proof's rows, or those behind one `sum`",
    query: proofExportQuery,
    response: 'text/csv',
    handle: async (ctx: Runtime, { query, caller }) => ({ download: await exportProof(ctx, query, caller) }),
  }),
  route({
    name: 'checkProof',
    method: 'post',
    path: '/v1/proof',
    caller: 'operator',
    role: 'viewer',
    summary: `Check some days afresh, with the role \`orders\` or \`payments\`. Follow the \`Location\` until \`checking\` is false. It answers 429 while ${MAX_UNDER_WAY} checks run`,
    body: z.strictObject(periodQuery.shape),
    status: 202,
    response: z.object({ from: z.string(), to: z.string() }),
    refuses: { 429: ['too-many'] },
    async handle(ctx: Runtime, { body, operator }) {
      requireChecker(operator);
      const period = provenPeriod({ settings: ctx.settings, now: ctx.now() }, body);
      await transact(ctx, (tx) => checkAfresh(tx, period, operator.name));
      return { headers: { Location: `/v1/proof?from=${period.from}&to=${period.to}` }, json: period };
    },
  }),
];
