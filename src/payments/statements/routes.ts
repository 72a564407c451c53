import { z } from 'zod';
import type { Context } from '../../platform/context.ts';
import { periodQuery } from '../../platform/http/period.ts';
import { LONGEST_WAIT, preferHeader, prefersAsync } from '../../platform/http/prefer.ts';
import { Problem } from '../../platform/http/problem.ts';
import { type Reply, type Route, route } from '../../platform/http/route.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { exportDivergences } from './export.ts';
import { receiveUpload } from './receive.ts';
import { exportWrongfulCharges, reportQuery } from './report.ts';
import { reconciliation, resultOf } from './result.ts';
import { awaitUpload, getUpload, isFinished, type Upload } from './uploads.ts';

export const uploadParams = z.object({ id: z.string() });

const underWay = z
  .object({ id: z.uuid(), state: z.enum(['receiving', 'waiting', 'applying']) })
  .meta({ title: 'UploadUnderWay' });

const answer = z.union([reconciliation, underWay]).meta({ title: 'UploadAnswer' });

const ofUpload = {
  status: 202,
  response: answer,
  refuses: { 409: ['wrong-state'], 413: ['too-large'], 422: ['unreadable-file'], 429: ['too-many'] },
};

async function replyFor({ db }: Context, upload: Upload): Promise<Reply<z.infer<typeof answer>>> {
  const { id, state, problem } = upload;
  if (problem) throw new Problem(problem.status, problem.slug, problem.message, problem.extra);
  if (state === 'done' || state === 'failed') return { status: 200, json: await resultOf(db, upload) };
  return { headers: { Location: `/v1/statements/${id}` }, json: { id, state } };
}

/** It waits for as long as some worker is at work on a file, unless a router would cut the request off. */
async function awaitEnd(ctx: Context, received: Upload, signal: AbortSignal): Promise<Upload> {
  const upload = await awaitUpload(ctx, received, LONGEST_WAIT, signal);
  if (isFinished(upload) || signal.aborted || ctx.settings.web.hasImpatientRouter) return upload;
  const begun = ctx.db
    .selectFrom('uploads')
    .select('id')
    .where('state', 'in', ['waiting', 'applying'])
    .where('attempts', '>', 0);
  return (await begun.executeTakeFirst()) ? awaitEnd(ctx, upload, signal) : upload;
}

export const statementRoutes: Route<Runtime>[] = [
  route({
    name: 'uploadStatement',
    method: 'post',
    path: '/v1/statements',
    caller: 'operator',
    role: 'payments',
    summary: 'Apply the statement in the body. With 202, follow the `Location`',
    query: z.object({ name: z.string().max(200).default('upload'), dryRun: z.stringbool().default(false) }),
    headers: preferHeader('`respond-async` answers 202 as soon as the file is stored'),
    takesFile: true,
    ...ofUpload,
    async handle(ctx: Runtime, { query, headers, file, caller, signal }) {
      const upload = await receiveUpload(ctx, file, {
        name: query.name,
        operator: caller,
        isTrial: query.dryRun,
      });
      return replyFor(ctx, prefersAsync(headers.Prefer) ? upload : await awaitEnd(ctx, upload, signal));
    },
  }),
  route({
    name: 'getStatement',
    method: 'get',
    path: '/v1/statements/:id',
    caller: 'operator',
    summary: "Read an upload's result, or get 202 until it has one",
    params: uploadParams,
    ...ofUpload,
    handle: async (ctx, { params }) => replyFor(ctx, await getUpload(ctx, params.id)),
  }),
  route({
    name: 'exportDivergences',
    method: 'get',
    path: '/v1/divergences.csv',
    caller: 'operator',
    summary: 'Export the divergences found in those days',
    query: periodQuery,
    response: 'text/csv',
    handle: async (ctx, { query, caller }) => ({ download: await exportDivergences(ctx, query, caller) }),
  }),
  route({
    name: 'getWrongfulCharges',
    method: 'get',
    path: '/v1/reports/wrongful-charges.csv',
    caller: 'operator',
    summary: 'Export the wrongful charges found in those days',
    query: reportQuery,
    response: 'text/csv',
    handle: async (ctx, { query, caller }) => ({ download: await exportWrongfulCharges(ctx, query, caller) }),
  }),
];
