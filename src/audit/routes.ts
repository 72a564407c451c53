import { z } from 'zod';
import { type Route, route } from '../platform/http/route.ts';
import type { Runtime } from '../ports/runtime.ts';
import { auditEntry, auditFilter, auditQuery, pageOfAudit } from './audit.ts';
import { exportAudit } from './export.ts';

export const auditRoutes: Route<Runtime>[] = [
  route({
    name: 'listAudit',
    method: 'get',
    path: '/v1/audit',
    caller: 'operator',
    summary: 'List what operators did. This list has no `total`',
    query: auditQuery,
    response: z.object({ items: z.array(auditEntry), next: z.string().nullable() }),
    handle: async (ctx: Runtime, { query }) => ({ json: await pageOfAudit(ctx, query) }),
  }),
  route({
    name: 'exportAudit',
    method: 'get',
    path: '/v1/audit.csv',
    caller: 'operator',
    summary: 'Export what operators did',
    query: auditFilter,
    response: 'text/csv',
    handle: async (ctx: Runtime, { query, caller }) => ({ download: await exportAudit(ctx, query, caller) }),
  }),
];
