import { z } from 'zod';
import type { Settings } from '../platform/config/settings.ts';
import type { Context } from '../platform/context.ts';
import { isTrue } from '../platform/db/rows.ts';
import { untilCaughtUp, whenCaughtUp } from '../platform/db/transaction.ts';
import { historyEntry, historyViewOf, readHistory } from '../platform/history/history.ts';
import { pageOf } from '../platform/http/paging.ts';
import { periodOf, periodQuery } from '../platform/http/period.ts';
import { preferHeader, preferredWait, readUntil } from '../platform/http/prefer.ts';
import { notFound, Problem } from '../platform/http/problem.ts';
import { actionBody, type Input, type Route, route } from '../platform/http/route.ts';
import { didField, standingView, standingViewOf } from '../platform/http/standing-view.ts';
import { ensureJournaled } from '../platform/journal/journal.ts';
import { languageOf } from '../platform/language.ts';
import { sumOf } from '../platform/rows/state-counts.ts';
import { isIn } from '../platform/rows/states.ts';
import { SECOND } from '../platform/time.ts';
import type { Runtime } from '../ports/runtime.ts';
import { acceptPayment } from './accept.ts';
import { actOnPayment, refundAskedFor } from './act.ts';
import { PAYMENT_ACTIONS, type PaymentActionName } from './actions.ts';
import { exportPayments, paymentsExportQuery } from './export.ts';
import { type StoredPayment, subjectOf } from './payment.ts';
import { countPayments, getPayment, listPayments, paymentsQuery, repeatsAreExpected } from './queries.ts';
import { acceptRefund } from './refunds/accept.ts';
import { exportRefunds } from './refunds/export.ts';
import { idempotencyHeader, paymentRequest, refundRequest } from './request.ts';
import { standingOf } from './standing.ts';
import { OPEN } from './states.ts';
import { type PaymentView, paymentView, refundView, refundViewOf, viewOf } from './view.ts';

export const paymentParams = z.object({ id: z.string() });

const FORGOTTEN =
  'such payment. The database has gone back: if the payment was confirmed or still open, send it again with the same Idempotency-Key';

export const waitHeader = preferHeader(
  '`wait=N` waits up to N seconds, at most 25, for the outcome of its sale or its capture',
);

/** An operator's program also gets what the console says. The shop never does. */
const operatorsView = paymentView.extend({ standing: standingView });
const actedView = operatorsView.extend(didField).meta({ title: 'PaymentActedOn' });
export const eithersView = operatorsView.partial({ standing: true });

export function operatorsViewOf(settings: Settings, payment: StoredPayment): z.infer<typeof operatorsView> {
  return {
    ...viewOf(settings, payment, 'operator'),
    standing: standingViewOf(standingOf(languageOf(settings), payment)),
  };
}

export async function getForShop(ctx: Context, id: string): Promise<StoredPayment> {
  const payment = await whenCaughtUp(ctx, (onlyIf) => getPayment(ctx.db, id, onlyIf));
  ctx.setSubject(subjectOf(payment));
  return payment;
}

export async function onceDecided(
  ctx: Context,
  seen: StoredPayment,
  { headers, signal, endTurn }: Input<unknown, unknown, { Prefer?: string | undefined }, unknown>,
): Promise<{ payment: StoredPayment; json: PaymentView; headers: Record<string, string> }> {
  endTurn();
  const withinMs = preferredWait(headers.Prefer);
  const payment = await readUntil(seen, {
    read: () => getForShop(ctx, seen.id),
    isDone: (now) => !isIn(now, ...OPEN, 'capturing'),
    withinMs,
    signal,
    wokenBy: { wakeups: ctx.wakeups, key: seen.id },
  });
  if (!isIn(payment, ...OPEN)) await ensureJournaled(ctx, 'payment', [payment.id]);
  return {
    payment,
    json: viewOf(ctx.settings, payment),
    headers: withinMs > 0 ? { 'Preference-Applied': `wait=${withinMs / SECOND}` } : {},
  };
}

// The shop can capture and cancel too, so those routes are in captures/routes.ts.
const OPERATORS_ALONE = (Object.keys(PAYMENT_ACTIONS) as PaymentActionName[]).filter(
  (name) => name !== 'capture' && name !== 'cancel',
);

export const paymentRoutes: Route<Runtime>[] = [
  route({
    name: 'createPayment',
    method: 'post',
    path: '/v1/payments',
    caller: 'shop',
    summary: 'Take a payment. The same key again answers 200',
    headers: idempotencyHeader.extend(waitHeader.shape),
    body: paymentRequest,
    status: 202,
    response: paymentView,
    refuses: { 409: ['payment-exists', 'out-of-stock'], 422: ['key-reused'], 503: ['not-configured'] },
    async handle(ctx: Runtime, input) {
      ctx.setSubject({ purchaseId: input.body.purchaseId });
      const { payment, isNew } = await acceptPayment(ctx, input.headers['Idempotency-Key'], input.body);
      ctx.setSubject(subjectOf(payment));
      if (isNew) ctx.log.info({ requestId: payment.requestId }, 'payment accepted');
      else await ensureJournaled(ctx, 'payment', [payment.id]);
      return { status: isNew ? 202 : 200, ...(await onceDecided(ctx, payment, input)) };
    },
  }),
  route({
    name: 'getPayment',
    method: 'get',
    path: '/v1/payments/:id',
    caller: 'shop',
    summary: 'Read a payment',
    params: paymentParams,
    headers: waitHeader,
    response: paymentView,
    async handle(ctx, input) {
      const { db, now } = ctx;
      const payment = await getForShop(ctx, input.params.id).catch(async (error: unknown) => {
        const mayRepeat =
          error instanceof Problem && error.status === 404 && (await isTrue(db, repeatsAreExpected(now())));
        throw mayRepeat ? notFound(FORGOTTEN) : error;
      });
      return onceDecided(ctx, payment, input);
    },
  }),
  route({
    name: 'listPayments',
    method: 'get',
    path: '/v1/payments',
    caller: 'either',
    summary: 'List payments, by the day of acceptance. The shop must name a purchase',
    query: paymentsQuery,
    response: pageOf(eithersView.meta({ title: 'ListedPayment' })),
    async handle(ctx, { query, isShop }) {
      const { db, settings } = ctx;
      const { state, only, purchaseId, q, from, to } = query;
      if (isShop && !purchaseId)
        throw new Problem(401, 'unauthorized', "The shop's token lists only the payments of one purchaseId.");
      if (isShop) await untilCaughtUp(ctx);
      const listing = await listPayments(db, { ...query, period: periodOf(settings, query) });
      const { items, next } = await listing.page(query);
      if (isShop)
        await ensureJournaled(
          ctx,
          'payment',
          items.map(({ id }) => id),
        );
      const total =
        purchaseId || only || q || from || to
          ? await listing.count()
          : await countPayments(db).then((counts) => (state ? counts[state] : sumOf(counts)));
      const views = items.map((payment) => (isShop ? viewOf : operatorsViewOf)(settings, payment));
      return { json: { items: views, total, next } };
    },
  }),
  route({
    name: 'exportPayments',
    method: 'get',
    path: '/v1/payments.csv',
    caller: 'operator',
    summary: 'Export the list of payments',
    query: paymentsExportQuery,
    response: 'text/csv',
    handle: async (ctx, { query, caller }) => ({ download: await exportPayments(ctx, query, caller) }),
  }),
  route({
    name: 'exportRefunds',
    method: 'get',
    path: '/v1/refunds.csv',
    caller: 'operator',
    summary: 'Export the refunds made in those days, and those asked for and not made',
    query: periodQuery,
    response: 'text/csv',
    handle: async (ctx, { query, caller }) => ({ download: await exportRefunds(ctx, query, caller) }),
  }),
  route({
    name: 'createRefund',
    method: 'post',
    path: '/v1/payments/:id/refunds',
    caller: 'either',
    role: 'payments',
    summary: 'Refund a confirmed payment, whole or in part. The same key again answers 200',
    params: paymentParams,
    headers: idempotencyHeader,
    body: refundRequest,
    status: 202,
    response: eithersView
      .extend({ refund: refundView, did: didField.did.optional() })
      .meta({ title: 'PaymentWithRefund' }),
    refuses: {
      409: ['more-than-left', 'too-many-refunds', 'wrong-state', 'stale'],
      422: ['key-reused'],
      503: ['not-configured'],
    },
    async handle(ctx: Runtime, { params, headers, body, caller, isShop }) {
      const request = { ...body, key: headers['Idempotency-Key'], operator: isShop ? undefined : caller };
      const { payment, refund, isNew } = await acceptRefund(ctx, await getForShop(ctx, params.id), request);
      const language = languageOf(ctx.settings);
      const did = isNew
        ? refundAskedFor(language, refund.amountCents)
        : language.say(
            'Nothing: this key has asked for its refund already.',
            'Nada: esta chave já solicitou o seu estorno.',
          );
      const view = isShop
        ? viewOf(ctx.settings, payment)
        : { ...operatorsViewOf(ctx.settings, payment), did };
      return {
        status: isNew ? 202 : 200,
        json: { ...view, refund: refundViewOf(refund, isShop ? 'shop' : 'operator') },
      };
    },
  }),
  route({
    name: 'getPaymentHistory',
    method: 'get',
    path: '/v1/payments/:id/history',
    caller: 'operator',
    summary: 'Read a payment with its history and queries',
    params: paymentParams,
    response: operatorsView.extend({ history: z.array(historyEntry) }),
    async handle({ db, settings }, { params }) {
      const payment = await getPayment(db, params.id);
      return {
        json: {
          ...operatorsViewOf(settings, payment),
          history: historyViewOf(await readHistory(db, 'payment', payment.id)),
        },
      };
    },
  }),
  ...OPERATORS_ALONE.map((name) =>
    route({
      method: 'post',
      path: `/v1/payments/:id/${name}`,
      caller: 'operator',
      role: 'payments',
      summary: PAYMENT_ACTIONS[name].summary,
      params: paymentParams,
      body: actionBody,
      response: actedView,
      refuses: { 409: ['wrong-state', 'stale'], 503: ['not-configured'] },
      async handle(ctx, { params, body, caller }) {
        const seen = await getPayment(ctx.db, params.id);
        ctx.setSubject(subjectOf(seen));
        const { payment, did } = await actOnPayment(ctx, seen, name, { operator: caller, ...body });
        return { json: { ...operatorsViewOf(ctx.settings, payment), did } };
      },
    }),
  ),
];
