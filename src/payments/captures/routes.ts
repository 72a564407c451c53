import { parseInput } from '../../platform/http/problem.ts';
import { actionBody, type Route, route } from '../../platform/http/route.ts';
import { didField } from '../../platform/http/standing-view.ts';
import { languageOf } from '../../platform/language.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { requireAcquirer } from '../accept.ts';
import { actOnPayment, captureAskedFor } from '../act.ts';
import { PAYMENT_ACTIONS } from '../actions.ts';
import { captureRequest, idempotencyHeader } from '../request.ts';
import {
  eithersView,
  getForShop,
  onceDecided,
  operatorsViewOf,
  paymentParams,
  waitHeader,
} from '../routes.ts';
import { viewOf } from '../view.ts';
import { acceptCapture, acceptShopsCancellation } from './accept.ts';

const eithersAction = {
  method: 'post',
  caller: 'either',
  role: 'payments',
  params: paymentParams,
  response: eithersView
    .extend({ did: didField.did.optional() })
    .meta({ title: 'PaymentCapturedOrCancelled' }),
} as const;

export const captureRoutes: Route<Runtime>[] = [
  route({
    ...eithersAction,
    name: 'capturePayment',
    path: '/v1/payments/:id/capture',
    summary: PAYMENT_ACTIONS.capture.summary,
    headers: idempotencyHeader.extend(waitHeader.shape),
    body: captureRequest,
    status: 202,
    refuses: {
      409: ['wrong-state', 'more-than-authorized', 'stale'],
      422: ['key-reused'],
      503: ['not-configured'],
    },
    async handle(ctx: Runtime, input) {
      const { params, headers, body, caller, isShop } = input;
      requireAcquirer(ctx);
      const request = { ...body, key: headers['Idempotency-Key'], operator: isShop ? undefined : caller };
      const accepted = await acceptCapture(ctx, await getForShop(ctx, params.id), request);
      const { payment, ...reply } = await onceDecided(ctx, accepted.payment, input);
      const status = accepted.isNew ? 202 : 200;
      if (isShop) return { ...reply, status };
      const language = languageOf(ctx.settings);
      const did = accepted.isNew
        ? captureAskedFor(language, payment)
        : language.say(
            'Nothing: this key has asked for its capture already.',
            'Nada: esta chave já solicitou a sua captura.',
          );
      return { ...reply, status, json: { ...operatorsViewOf(ctx.settings, payment), did } };
    },
  }),
  route({
    ...eithersAction,
    path: '/v1/payments/:id/cancel',
    summary: PAYMENT_ACTIONS.cancel.summary,
    refuses: { 409: ['wrong-state', 'stale'] },
    body: actionBody
      .partial()
      .meta({ title: 'CancelRequest', description: 'An operator must give a reason' }),
    async handle(ctx: Runtime, { params, body, caller, isShop }) {
      if (isShop) {
        const { payment } = await acceptShopsCancellation(ctx, await getForShop(ctx, params.id), body);
        return { json: viewOf(ctx.settings, payment) };
      }
      const action = { operator: caller, ...parseInput(actionBody, body) };
      const { payment, did } = await actOnPayment(ctx, await getForShop(ctx, params.id), 'cancel', action);
      return { json: { ...operatorsViewOf(ctx.settings, payment), did } };
    },
  }),
];
