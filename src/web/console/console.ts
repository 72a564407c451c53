import express, {
  type ErrorRequestHandler,
  type Express,
  type Request,
  type RequestHandler,
  type Response,
} from 'express';
import { voiceOf } from '../../core/messages.ts';
import type { Context } from '../../platform/context.ts';
import { notFound, parseInput } from '../../platform/problem.ts';
import { optionalReasonBody, reasonBody } from '../../platform/route.ts';
import { withoutBlanks } from '../api.ts';
import { toProblem } from '../errors.ts';
import { render } from './layout.tsx';
import { type ConsolePage, link, type Visit } from './page.ts';
import { casesPage } from './pages/cases.tsx';
import { eventPage, eventsPage } from './pages/events.tsx';
import { homePage } from './pages/home.tsx';
import { orderDetailPage } from './pages/order.tsx';
import { ordersPage } from './pages/orders.tsx';
import { paymentDetailPage } from './pages/payment.tsx';
import { paymentsPage } from './pages/payments.tsx';
import { problemView } from './pages/problem.tsx';
import { statementsPage } from './pages/statements.tsx';
import { POSTS } from './posts.ts';
import { SCRIPT } from './script.ts';
import { STYLE } from './style.ts';
import { applyUpload } from './upload.ts';

const PAGES: Record<string, ConsolePage> = {
  '': homePage,
  '/cases': casesPage,
  '/orders': ordersPage,
  '/orders/:code': orderDetailPage,
  '/payments': paymentsPage,
  '/payments/:id': paymentDetailPage,
  '/statements': statementsPage,
  '/events': eventsPage,
  '/events/:id': eventPage,
};

const readForm = express.urlencoded({ limit: 64 * 1024 });

export function mountConsole(app: Express, ctx: Context, operator: RequestHandler): void {
  const voice = voiceOf(ctx.settings);

  function visitOf(request: Request, response: Response, here = ownAddress(request.originalUrl)): Visit {
    const { params, query } = request;
    return {
      ...voice,
      settings: ctx.settings,
      now: ctx.now(),
      operator: response.locals.caller as string,
      here,
      params,
      query: withoutBlanks(query),
    };
  }

  app.use('/console', operator);
  app.get('/', operator, (_, response) => response.redirect(link('')));
  app.get(link('/style.css'), (_, response) => response.type('css').send(STYLE));
  app.get(link('/script.js'), (_, response) => response.type('js').send(SCRIPT));

  for (const [path, page] of Object.entries(PAGES)) {
    app.get(link(path), async (request, response) => {
      const visit = visitOf(request, response);
      response.send(render(visit, await page(ctx, visit)));
    });
  }

  for (const { path, needsReason, run } of POSTS) {
    app.post(link(path), readForm, async (request, response) => {
      const { reason } = parseInput(
        needsReason ? reasonBody : optionalReasonBody,
        withoutBlanks({ reason: formOf(request).reason }),
      );
      await run(ctx, request.params, { operator: response.locals.caller as string, reason });
      const back = ownAddress(formOf(request).back);
      response.redirect(303, `${back}${back.includes('?') ? '&' : '?'}done=1`);
    });
  }

  app.post(link('/statements'), async (request, response) => {
    const visit = visitOf(request, response);
    response.locals.back = visit.here;
    response.send(
      render(visit, await statementsPage(ctx, visit, await applyUpload(ctx, request, visit.operator))),
    );
  });

  // Someone who is not logged in gets the same answer as from the API.
  const answerWithPage: ErrorRequestHandler = (error, request, response, next) => {
    if (!response.locals.caller || response.headersSent) return next(error);
    const problem = toProblem(error, ctx.log);
    const visit = {
      ...visitOf(request, response, ownAddress(response.locals.back ?? formOf(request).back)),
      query: {},
    };
    response.status(problem.status).send(render(visit, problemView(visit, problem)));
  };
  app.use(
    '/console',
    (_request: Request, _response: Response, next: (error: Error) => void) => next(notFound('such page')),
    answerWithPage,
  );
}

function formOf(request: Request): { reason?: unknown; back?: unknown } {
  return (request.body as object | undefined) ?? {};
}

/** A console address without its one-time notice. Anything else is the home page, so no form can lead off the site. */
function ownAddress(address: unknown): string {
  const url = typeof address === 'string' ? URL.parse(address, 'http://vigia') : null;
  if (!url?.pathname.startsWith('/console')) return link('');
  url.searchParams.delete('done');
  return url.pathname + url.search;
}
