import {
  type ErrorRequestHandler,
  type Express,
  type Request,
  type RequestHandler,
  type Response,
} from 'express';
import { exportWrongfulCharges, reportQuery } from '../../payments/statements/report.ts';
import { awaitUpload } from '../../payments/statements/uploads.ts';
import { notFound } from '../../platform/http/problem.ts';
import { requireRole } from '../../platform/roles.ts';
import { SECOND } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { endOf, sendDownload, withoutBlanks } from '../api.ts';
import { toProblem } from '../errors.ts';
import { formOf, mountPost } from './forms.ts';
import { consolePath, kitOf } from './kit.ts';
import { type ConsolePage, link } from './page.ts';
import { auditPage } from './pages/audit.tsx';
import { BULK_POSTS, bulkPage } from './pages/bulk.tsx';
import { casePage, casesPage } from './pages/cases.tsx';
import { divergencesPage } from './pages/divergences.tsx';
import { eventPage, eventsPage } from './pages/events.tsx';
import { homePage } from './pages/home.tsx';
import { orderDetailPage } from './pages/order.tsx';
import { ordersPage } from './pages/orders.tsx';
import { paymentDetailPage } from './pages/payment.tsx';
import { paymentsPage } from './pages/payments.tsx';
import { mountPrivacy } from './pages/privacy.tsx';
import { notKnownIfDone, problemView } from './pages/problem.tsx';
import { recoveryPage } from './pages/recovery.tsx';
import { searchPage } from './pages/search.tsx';
import { statementPage } from './pages/statement.tsx';
import { statementsPage } from './pages/statements.tsx';
import { wrongfulChargesPage } from './pages/wrongful-charges.tsx';
import { POSTS } from './posts.ts';
import { keptPreviews } from './preview.tsx';
import { SCRIPT } from './script.ts';
import { STYLE } from './style.ts';
import { receiveForm } from './upload.ts';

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
