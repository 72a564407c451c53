import { withDownloaded } from '../../payments/statements/file.ts';
import type { DayRange } from '../../platform/days.ts';
import { transact } from '../../platform/db/transaction.ts';
import { periodQuery } from '../../platform/http/period.ts';
import { parseInput } from '../../platform/http/problem.ts';
import { requireRole } from '../../platform/roles.ts';
import type { Runtime } from '../../ports/runtime.ts';
import type { Post } from '../../ui/form.ts';
import type { Mount } from '../../ui/kit.ts';
import { link } from '../../ui/page.ts';
import { withFormFile } from '../../ui/upload.ts';
import { checkAfresh, requireChecker } from '../check.ts';
import { provenPeriod } from '../period.ts';
import { requireWingOf } from '../rows.ts';
import { proofLink } from './period.tsx';

const periodIn = ({ settings, now }: Runtime, fields: unknown): DayRange =>
  provenPeriod({ settings, now: now() }, parseInput(periodQuery, fields));

export const checkPost: Post = {
  path: '/proof/check',
  // Either wing's role will do.
  role: 'viewer',
  reason: 'optional',
  async run(ctx, { form, who, language: { say, time } }) {
    requireChecker(who);
    const period = periodIn(ctx, form);
    await transact(ctx, (tx) => checkAfresh(tx, period, who.name));
    const now = time(ctx.now());
    return {
      tone: 'good',
      words: say(`You asked for a check at ${now}.`, `Você pediu uma conferência em ${now}.`),
    };
  },
};

export const mountErpExport: Mount = (app, ctx, kit) => {
  app.post(link('/proof/erp-export'), async (request, response) => {
    const who = kit.operatorOf(response);
    response.locals.back = link('/proof');
    requireRole(who, 'orders');
    requireWingOf(ctx.settings, 'paid');
    const period = periodIn(ctx, request.query);
    response.locals.back = proofLink(period);
    const list = await withFormFile(request, who.name, ({ stream, fields }) => {
      const [codeColumn, totalColumn] = ['codeColumn', 'totalColumn'].map(
        (name) => fields.get(name)?.trim() || undefined,
      );
      return withDownloaded(stream, Number(request.headers['content-length']), (path) =>
        ctx.systems.readErpList(path, { codeColumn, totalColumn }),
      );
    });
    await transact(ctx, (tx) => checkAfresh(tx, period, who.name, list));
    response.redirect(303, proofLink(period));
  });
};
