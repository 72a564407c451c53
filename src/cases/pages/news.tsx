import { unescape } from 'node:querystring';
import { z } from 'zod';
import { lastActionOn } from '../../platform/history/history.ts';
import type { Labels } from '../../platform/history/labels.ts';
import { parseInput } from '../../platform/http/problem.ts';
import { identifier, serial } from '../../platform/http/route.ts';
import { lastActionWords } from '../../platform/rows/stale.ts';
import { storable } from '../../platform/text.ts';
import type { Runtime } from '../../ports/runtime.ts';
import type { ConsolePage, Visit } from '../../ui/page.ts';
import { alreadyClosed } from '../close-by-hand.ts';
import { findCases } from '../queries.ts';

const newsQuery = z.object({
  /** The addresses of the form's buttons. */
  to: z.preprocess((given) => [given].flat(), z.array(identifier(2000)).max(20)),
  /** When the form was first shown, in milliseconds. */
  since: serial,
  case: serial.optional(),
  /** Whether the page no longer has the form. */
  gone: z.string().optional(),
});

/** What a page that refreshes itself says on a form that has been overtaken. */
export const newsPage: ConsolePage = async (ctx, visit) => {
  const { say } = visit;
  const { to, since, gone, case: caseId } = parseInput(newsQuery, visit.query);
  const [found] = caseId ? await findCases(ctx, [caseId]) : [];
  const isClosed = found?.status === 'closed';
  const words = [
    (isClosed || !gone) &&
      say('This has changed while the page was open.', 'Isto mudou enquanto a página estava aberta.'),
    (await actionSince(ctx, visit, to, since)) ?? (isClosed && alreadyClosed(visit, found)),
    gone
      ? say(
          'This card stays only for the reason that you typed, and goes when you clear that.',
          'Este cartão só continua aqui pelo motivo que você escreveu, e some quando você o apagar.',
        )
      : say(
          'A press will do nothing, and will show how it stands now.',
          'O botão não fará nada, e mostrará a situação atual.',
        ),
  ];
  const body = <p id="news">{words.filter(Boolean).join(' ')}</p>;
  return { title: say('What changed', 'O que mudou'), section: '/cases', body };
};

async function actionSince(
  { db, features }: Runtime,
  visit: Visit,
  addresses: string[],
  since: number,
): Promise<string | undefined> {
  const subjects = new Map(addresses.flatMap((address) => subjectAt(features.labels, address)));
  for (const [labels, subject] of subjects) {
    const acted = await lastActionOn(db, labels.entity, subject);
    if (acted && acted.at.getTime() >= since) return lastActionWords(visit, labels, acted);
  }
  return undefined;
}

/** A button posts to `/console/orders/260090003/dismiss`, or for a hold to `/console/dispatch/release`. */
function subjectAt(all: readonly Labels[], address: string): [Labels, string][] {
  const [, , kind = '', subject = '', action] = address.split('/');
  if (!subject) return [];
  return action
    ? all.filter(({ pages }) => pages === `/${kind}`).map((labels) => [labels, storable(unescape(subject))])
    : all.filter(({ entity }) => entity === kind).map((labels) => [labels, kind]);
}
