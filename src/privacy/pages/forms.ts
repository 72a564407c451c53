import type { Express, Request, Response } from 'express';
import { z } from 'zod';
import { Problem, parseInput } from '../../platform/http/problem.ts';
import { type Action, reasonBody } from '../../platform/http/route.ts';
import { requireRole } from '../../platform/roles.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { formOf, noReason } from '../../ui/form.ts';
import type { Kit } from '../../ui/kit.ts';
import { link, type Visit } from '../../ui/page.ts';
import { erasePerson } from '../erase.ts';
import { requireRedis } from '../events.ts';
import { exportPerson } from '../export.ts';
import { findHoldings } from '../find.ts';
import { LOOKUP_FIELDS } from '../routes.ts';
import { type Ticked, tickedFields } from '../ticked.ts';
import { unfinishedIn } from '../unfinished.ts';
import { erasurePage } from './erasure.tsx';
import { askedField, type Found, PRIVACY_PAGE, personView } from './person.tsx';

// Who the person is travels only in the body of a form, so that no address, log or browser history holds it.

const confirmation = z.object({ id: z.uuid(), fingerprint: z.string() });

/** What a press does. Unless it answers the request itself, the person's page is shown as it now stands. */
type Press = (lookup: Record<string, string>, request: Request, response: Response) => Promise<void>;

export function mountPrivacy(app: Express, ctx: Runtime, kit: Kit): void {
  kit.page(`${PRIVACY_PAGE}/erasures/:id`, erasurePage, 'admin');

  function mount(path: string, press?: Press): void {
    app.post(link(path), ...kit.readForm, async (request, response) => {
      response.locals.back = link(PRIVACY_PAGE);
      requireRole(kit.operatorOf(response), 'admin');
      response.set('cache-control', 'no-store');
      const visit = (): Visit => kit.visitOf(request, response, link(PRIVACY_PAGE));
      const asked = askedField.parse(formOf(request));
      const { data } = LOOKUP_FIELDS[asked.by].safeParse(asked.value);
      if (data === undefined)
        return kit.show(response.status(400), visit(), personView(visit(), asked, 'malformed'));

      const lookup = { [asked.by]: data };
      await press?.(lookup, request, response).catch((error: unknown) =>
        noteRefusal(error, visit(), response),
      );
      if (response.headersSent) return;
      const found = await find(ctx, lookup, request).catch((error: unknown) =>
        noteRefusal(error, visit(), response),
      );
      kit.show(response, visit(), personView(visit(), asked, found));
    });
  }

  function actionOf(request: Request, response: Response): Action {
    const { reason } = formOf(request);
    const { data } = reasonBody.safeParse({ reason });
    if (data) return { operator: kit.operatorOf(response).name, reason: data.reason };
    throw noReason(request, response);
  }

  mount(PRIVACY_PAGE);
  mount(`${PRIVACY_PAGE}/export`, async (lookup, request, response) => {
    // The file is for the person, and the page has shown the admin what else may be theirs.
    const { possiblyTheirs: _shown, ...exported } = await exportPerson(
      ctx,
      lookup,
      ticksOf(request),
      actionOf(request, response),
    );
    response.attachment('personal-data.json').send(JSON.stringify(exported, null, 2));
  });
  mount(`${PRIVACY_PAGE}/erase`, async (lookup, request, response) => {
    const action = actionOf(request, response);
    const confirmed = formOf(request).confirmed ? confirmation.safeParse(formOf(request)).data : undefined;
    if (!confirmed)
      throw new Problem(400, 'invalid-request', {
        en: 'Tick the box to confirm. Nothing was erased.',
        ptBR: 'Marque a caixa para confirmar. Nada foi apagado.',
      });
    const { id } = await erasePerson(ctx, lookup, ticksOf(request), action, confirmed);
    response.redirect(303, link(`${PRIVACY_PAGE}/erasures/${id}`));
  });
  // The answer to a form stays in the browser's address bar, and may be opened again from there.
  for (const path of [PRIVACY_PAGE, `${PRIVACY_PAGE}/export`, `${PRIVACY_PAGE}/erase`])
    kit.page(path, async (_, visit) => personView(visit, { by: 'taxId', value: '' }), 'admin');
}

function ticksOf(request: Request): Ticked {
  const { orders = [], payments = [] } = formOf(request);
  return parseInput(tickedFields, { orders: [orders].flat(), payments: [payments].flat() });
}

function noteRefusal(error: unknown, { say }: Visit, response: Response): undefined {
  if (!(error instanceof Problem)) throw error;
  response.status(error.status).locals.notice = { tone: 'bad', words: say(error.words.en, error.words.ptBR) };
}

async function find(ctx: Runtime, lookup: Record<string, string>, request: Request): Promise<Found> {
  // Unfinished work includes the webhooks in the spool.
  await requireRedis(ctx);
  const holdings = await findHoldings(ctx, lookup);
  return { holdings, ticked: ticksOf(request), unfinished: await unfinishedIn(ctx, ctx.db, holdings) };
}
