import type { ErrorRequestHandler } from 'express';
import type { Context } from '../../platform/context.ts';
import { link } from '../../ui/page.ts';
import { toProblem } from '../errors.ts';
import { isRead, ownPath, wantsPage } from './browser.ts';
import { loginPage, problemPage } from './pages.tsx';
import { isFromProgram } from './tokens.ts';

const RETRY_SECONDS = 5;

/** A person who has not been let in gets a page, where a script gets a problem. */
export function answerWithLogin({ settings, log }: Context): ErrorRequestHandler {
  return (error, request, response, next) => {
    const challenge = response.get('WWW-Authenticate');
    const isProgram = challenge === 'Bearer' || isFromProgram(request);
    if (response.locals.operator || isProgram || !wantsPage(request) || response.headersSent)
      return next(error);

    const { status, words } = toProblem(error, log);
    const back = ownPath(isRead(request) ? request.originalUrl : request.headers.referer);
    if (status === 401 && isRead(request) && !challenge)
      return response.redirect(303, link('/login', { back }));
    response.status(status);
    // A browser shows the page behind a challenge only if its prompt is cancelled.
    if (status === 401 || status === 429)
      return response.send(loginPage(settings, { back, ...(!challenge && { refusal: words }) }));

    const isWaiting = status === 503 && isRead(request);
    if (isWaiting) response.set('Refresh', String(RETRY_SECONDS));
    const didNothing = status === 503 && !isRead(request);
    response.send(problemPage(settings, { words, back, isWaiting, didNothing }));
  };
}
