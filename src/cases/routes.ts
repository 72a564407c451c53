import { z } from 'zod';
import { type Voice, voiceOf } from '../core/messages.ts';
import { pageOf, pageQuery } from '../platform/paging.ts';
import { type Route, reasonBody, route, serial } from '../platform/route.ts';
import { transact } from '../platform/transaction.ts';
import { closeCaseByHand } from './cases.ts';
import { type Case, countCases, findCase, pageOfCases } from './queries.ts';
import { wordsFor } from './words.ts';

const status = z.enum(['open', 'closed']);

const caseView = z.object({
  id: z.int(),
  kind: z.string(),
  subject: z.string(),
  status,
  openedAt: z.date(),
  closedAt: z.date().nullable(),
  closedBy: z.string().nullable(),
  closeReason: z.string().nullable(),
  happened: z.string(),
  toDo: z.string(),
});

function viewOf(voice: Voice, found: Case): z.infer<typeof caseView> {
  return caseView.parse({ ...found, ...wordsFor(voice, found) });
}

export const caseRoutes: Route[] = [
  route({
    method: 'get',
    path: '/v1/cases',
    caller: 'operator',
    summary: 'List cases, newest first',
    query: pageQuery.extend({ status: status.optional() }),
    response: pageOf(caseView),
    async handle({ db, settings }, { query }) {
      const page = { ...(await pageOfCases(db, query)), total: await countCases(db, query.status) };
      const voice = voiceOf(settings);
      return { json: { ...page, items: page.items.map((found) => viewOf(voice, found)) } };
    },
  }),
  route({
    method: 'post',
    path: '/v1/cases/:id/close',
    caller: 'operator',
    summary: 'Close a case',
    params: z.object({ id: serial }),
    body: reasonBody,
    response: caseView,
    async handle(ctx, { params, body, caller }) {
      await transact(ctx, (tx) => closeCaseByHand(tx, params.id, { operator: caller, reason: body.reason }));
      return { json: viewOf(voiceOf(ctx.settings), (await findCase(ctx.db, params.id)) as Case) };
    },
  }),
];
