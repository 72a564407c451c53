import type { RequestHandler } from 'express';
import { Problem } from '../platform/http/problem.ts';
import { SECOND, within } from '../platform/time.ts';
import type { Wing } from '../ports/feature.ts';
import type { Runtime } from '../ports/runtime.ts';
import type { ConsolePage, Page } from '../ui/page.ts';

/** Leaves the wings that the console does not show in `response.locals.hiddenWings`. With all on, it reads nothing. */
export function findHiddenWings({ db, settings, features }: Runtime): RequestHandler {
  const off = features.wings.filter(({ isOn }) => !isOn(settings));
  return async (_, response, next) => {
    const hidden: Wing[] = [];
    // While the database cannot tell, nothing is hidden.
    for (const wing of off)
      if (!(await within(SECOND, wing.hasRecords(db)).catch(() => true))) hidden.push(wing);
    response.locals.hiddenWings = hidden;
    next();
  };
}

export function unlessHidden({ view, wing }: Page): ConsolePage {
  return (ctx, visit) => {
    if (visit.shows(wing)) return view(ctx, visit);
    throw new Problem(404, 'not-found', {
      en: 'This page belongs to a part of Vigia that is not set up here.',
      ptBR: 'Esta página é de uma parte do Vigia que não está configurada aqui.',
    });
  };
}
