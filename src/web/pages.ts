import {
  type ErrorRequestHandler,
  type Express,
  type Request,
  type RequestHandler,
  type Response,
} from 'express';
import { exportWrongfulCharges, reportQuery } from '../payments/statements/report.ts';
import { awaitUpload } from '../payments/statements/uploads.ts';
import { notFound } from '../platform/http/problem.ts';
import { requireRole } from '../platform/roles.ts';
import { SECOND } from '../platform/time.ts';
import type { Runtime } from '../ports/runtime.ts';
import { endOf, sendDownload, withoutBlanks } from './api.ts';
import { toProblem } from './errors.ts';
import { formOf, mountPost } from './posts.ts';
import { consolePath, kitOf } from './kit.ts';
import { type ConsolePage, link } from '../ui/page.ts';
import { auditPage } from '../audit/page.tsx';
import { BULK_POSTS, bulkPage } from '../orders/pages/bulk.tsx';
import { casePage, casesPage } from '../cases/pages/cases.tsx';
import { divergencesPage } from '../payments/pages/divergences.tsx';
import { eventPage, eventsPage } from '../orders/pages/events.tsx';
import { homePage } from '../health/pages/home.tsx';
import { orderDetailPage } from '../orders/pages/order.tsx';
import { ordersPage } from '../orders/pages/orders.tsx';
import { paymentDetailPage } from '../payments/pages/payment.tsx';
import { paymentsPage } from '../payments/pages/payments.tsx';
import { mountPrivacy } from '../privacy/pages/person.tsx';
import { notKnownIfDone, problemView } from '../ui/problem.tsx';
import { recoveryPage } from '../recovery/page.tsx';
import { searchPage } from '../health/pages/search.tsx';
import { statementPage } from '../payments/pages/statement.tsx';
import { statementsPage } from '../payments/pages/statements.tsx';
import { wrongfulChargesPage } from '../payments/pages/wrongful-charges.tsx';
import { POSTS } from '../ui/form.ts';
import { keptPreviews } from '../orders/pages/preview.tsx';
import { SCRIPT } from '../ui/script.ts';
import { STYLE } from '../ui/style.ts';
import { receiveForm } from '../payments/pages/upload.ts';

const pagesOf = (ctx: Runtime): Record<string, ConsolePage> => ({
  '': homePage,
  '/cases': casesPage,
  '/cases/:id': casePage,
  '/search': searchPage,
  '/audit': auditPage,
  '/bulk': bulkPage,
  '/orders': ordersPage,
  '/orders/:code': orderDetailPage(keptPreviews(ctx)),
  '/payments': paymentsPage,
  '/payments/:id': paymentDetailPage,
  '/statements': statementsPage,
  '/statements/:id': statementPage,
  '/divergences': divergencesPage,
  '/wrongful-charges': wrongfulChargesPage,
  '/recovery': recoveryPage,
  '/events': eventsPage,
  '/events/:id': eventPage,
});

export function mountConsole(app: Express, ctx: Runtime, operator: RequestHandler): void {
  const kit = kitOf(ctx);
  app.get(link('/style.css'), (_, response) => response.type('css').send(STYLE));
  app.get(link('/script.js'), (_, response) => response.type('js').send(SCRIPT));
  app.use('/console', operator);
  app.get('/', operator, (_, response) => response.redirect(link('')));

  for (const [path, page] of Object.entries(pagesOf(ctx))) kit.page(path, page);
  for (const post of [...POSTS, ...BULK_POSTS]) mountPost(app, ctx, kit, post);
  mountPrivacy(app, ctx, kit);
  app.use(kit.pages);

  app.post(link('/statements'), async (request, response) => {
    response.locals.back = link('/statements');
    requireRole(kit.operatorOf(response), 'payments');
    const upload = await receiveForm(ctx, request, kit.operatorOf(response).name);
    // Most files are done by then. The page of one that is not refreshes itself.
    await awaitUpload(ctx, upload, 3 * SECOND, endOf(ctx, response));
    response.redirect(303, link(`/statements/${upload.id}`));
  });

  app.get(link('/wrongful-charges.csv'), async (request, response) => {
    const { data: days } = reportQuery.safeParse(withoutBlanks(request.query));
    const { name } = kit.operatorOf(response);
    if (days) return sendDownload(response, await exportWrongfulCharges(ctx, days, name));
    const visit = kit.visitOf(request, response, link('/wrongful-charges'));
    kit.show(response.status(400), visit, await wrongfulChargesPage(ctx, visit));
  });

  // Someone who is not logged in is answered further on.
  const answerWithPage: ErrorRequestHandler = (error, request, response, next) => {
    if (!response.locals.operator || response.headersSent) return next(error);
    const problem = toProblem(error, ctx.log);
    const wasPressed = request.method === 'POST';
    const retried = problem.status >= 500 && !wasPressed ? request.originalUrl : undefined;
    const here = consolePath(response.locals.back ?? formOf(request).back ?? retried);
    const visit = { ...kit.visitOf(request, response, here), query: {} };
    if (wasPressed && problem.status >= 500) visit.notice = notKnownIfDone(visit);
    kit.show(response.status(problem.status), visit, problemView(visit, problem));
  };
  app.use(
    '/console',
    (_request: Request, _response: Response, next: (error: Error) => void) =>
      next(notFound({ en: 'such page', ptBR: 'essa página' })),
    answerWithPage,
  );
}
