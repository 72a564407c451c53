import { z } from 'zod';
import { transact } from '../platform/db/transaction.ts';
import { pageOf, pageQuery } from '../platform/http/paging.ts';
import {
  actionBody,
  identifier,
  optionalReasonBody,
  type Route,
  reasonBody,
  route,
  serial,
} from '../platform/http/route.ts';
import { type Language, languageOf } from '../platform/language.ts';
import { closeCaseByHand } from './cases.ts';
import { HOLD_ROLES, HOLDS, type Hold, readHold, setHold } from './holds.ts';
import { type Case, countCases, findCase, pageOfCases } from './queries.ts';
import { wordsFor } from './wording/words-for.ts';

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

function viewOf(language: Language, found: Case): z.infer<typeof caseView> {
  return caseView.parse({ ...found, ...wordsFor(language, found) });
}

export const caseRoutes: Route[] = [
  route({
    method: 'get',
    path: '/v1/cases',
    caller: 'operator',
    summary: 'List cases, newest first',
    query: pageQuery.extend({ status: status.optional(), kind: identifier(50).optional() }),
    response: pageOf(caseView),
    async handle({ db, settings }, { query }) {
      const page = {
        ...(await pageOfCases(db, query)),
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
    summary: "Close a case. It needs the role of the case's wing, or `admin` for one about the fleet",
    params: z.object({ id: serial }),
    body: reasonBody,
    response: caseView,
    async handle(ctx, { params, body, operator }) {
      await transact(ctx, (tx) => closeCaseByHand(tx, params.id, operator, body.reason));
      return { json: viewOf(languageOf(ctx.settings), (await findCase(ctx.db, params.id)) as Case) };
    },
  }),
];

const HOLD_SUMMARIES: Record<Hold, { hold: string; release: string }> = {
  dispatch: { hold: 'Keep every order from the ERP until released', release: 'Let held orders go' },
  payments: {
    hold: 'Stop sales and automatic refunds until released',
    release: 'Let sales and refunds go again',
  },
};

const holdView = z.object({
  held: z.boolean(),
  version: z.int().describe('Changes with each hold and release'),
  last: z
    .object({ operator: z.string().nullable(), reason: z.string().nullable(), at: z.date() })
    .nullable()
    .describe('Who held or released last'),
});

export const holdRoutes: Route[] = [
  route({
    name: 'getHolds',
    method: 'get',
    path: '/v1/holds',
    caller: 'operator',
    summary: 'Read whether dispatch and payments are on hold',
    response: z.object({ dispatch: holdView, payments: holdView }),
    handle: async ({ db }) => ({
      json: { dispatch: await readHold(db, 'dispatch'), payments: await readHold(db, 'payments') },
    }),
  }),
  ...HOLDS.flatMap((hold) =>
    (['hold', 'release'] as const).map((verb) =>
      route({
        method: 'post',
        path: `/v1/${hold}/${verb}`,
        caller: 'operator',
        role: HOLD_ROLES[hold],
        summary: HOLD_SUMMARIES[hold][verb],
        body: optionalReasonBody.extend({ version: actionBody.shape.version }),
        response: holdView.extend({ changed: z.boolean().describe('False if it already was so') }),
        handle: (ctx, { body, caller }) =>
          transact(ctx, async (tx) => {
            const changed = await setHold(tx, hold, verb === 'hold', { operator: caller, ...body });
            return { json: { ...(await readHold(tx.db, hold)), changed } };
          }),
      }),
    ),
  ),
];
