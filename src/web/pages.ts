import {
  type ErrorRequestHandler,
  type Express,
  type Request,
  type RequestHandler,
  type Response,
} from 'express';
import { notFound } from '../platform/http/problem.ts';
import type { Runtime } from '../ports/runtime.ts';
import { formOf } from '../ui/form.ts';
import { link } from '../ui/page.ts';
import { notKnownIfDone, problemView } from '../ui/problem.tsx';
import { SCRIPT } from '../ui/script.ts';
import { STYLE } from '../ui/style.ts';
import { toProblem } from './errors.ts';
import { consolePath, kitOf } from './kit.ts';
import { mountPost } from './posts.ts';
import { findHiddenWings, unlessHidden } from './wings.ts';

export function mountConsole(app: Express, ctx: Runtime, operator: RequestHandler): void {
  const kit = kitOf(ctx);
  app.get(link('/style.css'), (_, response) => response.type('css').send(STYLE));
  app.get(link('/script.js'), (_, response) => response.type('js').send(SCRIPT));
  app.use('/console', operator, findHiddenWings(ctx));
  app.get('/', operator, (_, response) => response.redirect(link('')));

  const { pages, posts, mounts } = ctx.features;
  for (const page of pages) kit.page(page.path, unlessHidden(page));
  for (const post of posts) mountPost(app, ctx, kit, post);
  for (const mount of mounts) mount(app, ctx, kit);
  app.use(kit.pages);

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
