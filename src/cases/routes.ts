import { z } from 'zod';
import { pageOf, pageQuery } from '../platform/http/paging.ts';
import { identifier, type Route, reasonBody, route, serial } from '../platform/http/route.ts';
import { type Language, languageOf } from '../platform/language.ts';
import type { Runtime } from '../ports/runtime.ts';
import { closeCaseByHand } from './close-by-hand.ts';
import { type Case, countCases, getCase, pageOfCases } from './queries.ts';
import { wordsFor } from './words.ts';

const status = z.enum(['open', 'closed']);

const caseView = z.object({
  id: z.int(),
  kind: z.string(),
  subject: z.string(),
  status,
  openedAt: z.date(),
  calmSince: z
    .date()
    .nullable()
    .describe('From when its monitor has seen no trouble. It closes after a calm spell'),
  closedAt: z.date().nullable(),
  closedBy: z.string().nullable(),
  closeReason: z.string().nullable(),
  happened: z.string(),
  toDo: z.string(),
});

function viewOf(language: Language, found: Case): z.infer<typeof caseView> {
  return caseView.parse({ ...found, kind: found.kind.name, ...wordsFor(language, found) });
}

export const caseRoutes: Route<Runtime>[] = [
  route({
    method: 'get',
    path: '/v1/cases',
    caller: 'operator',
    summary: 'List cases',
    query: pageQuery.extend({ status: status.optional(), kind: identifier(50).optional() }),
    response: pageOf(caseView),
    async handle(ctx: Runtime, { query }) {
      const { db, settings } = ctx;
      const page = {
        ...(await pageOfCases(ctx, query)),
        total: await countCases(db, query.status, query.kind),
      };
      const language = languageOf(settings);
      return { json: { ...page, items: page.items.map((found) => viewOf(language, found)) } };
    },
  }),
  route({
    method: 'post',
    path: '/v1/cases/:id/close',
    caller: 'operator',
    role: 'viewer',
    summary: 'Close a case. It needs the role `orders` or `payments`, or `admin` for a case about the fleet',
    params: z.object({ id: serial }),
    body: reasonBody,
    response: caseView,
    refuses: { 409: ['wrong-state'] },
    async handle(ctx: Runtime, { params, body, operator }) {
      await closeCaseByHand(ctx, params.id, operator, body.reason);
      return { json: viewOf(languageOf(ctx.settings), await getCase(ctx, params.id)) };
    },
  }),
];
