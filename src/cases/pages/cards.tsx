import type { VNode } from 'preact';
import type { Database } from '../../platform/db/database.ts';
import { actionName } from '../../platform/history/labels.ts';
import type { Standing } from '../../platform/rows/standing.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { Actions, type Button } from '../../ui/actions.tsx';
import { link, useVisit, type Visit } from '../../ui/page.ts';
import { Time } from '../../ui/parts.tsx';
import { StandingBadge } from '../../ui/standing.tsx';
import { roleToClose } from '../close-by-hand.ts';
import type { Words } from '../kind.ts';
import { CASE_LABELS } from '../labels.ts';
import type { Case } from '../queries.ts';
import { wordsFor } from '../words.ts';

/** A wing reads the records whose states these cases follow from, and passes over the other cases. */
export type CaseRecords = (db: Database, visit: Visit, cases: readonly Case[]) => Promise<CaseRecord[]>;

export interface CaseRecord {
  caseId: number;
  standing?: Standing;
  actions?: Button[];
  /** The case's details as they are now, where they can have changed since it opened. */
  details?: object;
}

interface Filled {
  found: Case;
  words: Words;
  standing: Standing | undefined;
  buttons: Button[];
}

async function fillCards({ db, features }: Runtime, visit: Visit, cases: readonly Case[]): Promise<Filled[]> {
  const records = (await Promise.all(features.caseRecords.map((read) => read(db, visit, cases)))).flat();
  const cards = cases.map(async (found) => {
    const {
      standing,
      actions,
      details = found.details,
    } = records.find(({ caseId }) => caseId === found.id) ?? {};
    const close = closeButton(visit, found);
    const chosen = await found.kind.buttons?.({ db, visit, subject: found.subject, details, close, actions });
    return {
      found,
      standing,
      words: wordsFor(visit, { ...found, details }),
      buttons: chosen ?? actions ?? [close],
    };
  });
  return Promise.all(cards);
}

const closeButton = ({ say }: Visit, { id, kind }: Case): Button => ({
  label: actionName({ say }, CASE_LABELS, 'close-case'),
  to: `/cases/${id}/close`,
  role: roleToClose(kind),
});

/** Each case with the buttons that mend it. */
export async function caseCards(ctx: Runtime, visit: Visit, cases: readonly Case[]): Promise<VNode[]> {
  return (await fillCards(ctx, visit, cases)).map((card) => <CaseCard {...card} />);
}

/** The same, but cases that share a cause show as one card, in the place of the first case that could share one. */
export async function groupedCaseCards(ctx: Runtime, visit: Visit, cases: readonly Case[]): Promise<VNode[]> {
  const kinds = [...new Set(cases.map(({ kind }) => kind))];
  const groups = await Promise.all(kinds.map(async (kind) => kind.groups?.(ctx.db) ?? []));
  const shared = groups.flat().filter((group) => group.cases.length > 1);
  const grouped = new Set(shared.flatMap((group) => group.cases));
  const cards = await caseCards(
    ctx,
    visit,
    cases.filter(({ id }) => !grouped.has(id)),
  );
  const first = cases.findIndex(({ kind }) => kind.groups);
  return cards.toSpliced(first, 0, ...shared.map(({ card }) => card));
}

function CaseCard({ found, words, standing, buttons }: Filled): VNode {
  const visit = useVisit();
  const { title, happened, toDo, page, pageName } = words;
  const isElsewhere = page !== '' && link(page) !== visit.here;
  return (
    <article class={`card case ${found.calmSince ? 'plain' : found.kind.gravity}`} id={`case-${found.id}`}>
      <header>
        <h3>{title}</h3>
        {found.calmSince && <span class="badge">{visit.say('has stopped', 'cessou')}</span>}
        {standing && <StandingBadge standing={standing} />}
        {isElsewhere && <a href={link(page)}>{pageName ?? visit.say('Details', 'Detalhes')}</a>}
        <Time at={found.openedAt} soft />
      </header>
      <p>{happened}</p>
      <p>
        <b>{visit.say('What to do:', 'O que fazer:')}</b> {toDo}
      </p>
      <Actions buttons={buttons}>
        <input type="hidden" name="case" value={found.id} />
      </Actions>
    </article>
  );
}

/** The cases of a page's own subject, and its actions unless a case offers them. */
export async function casesAndActions(
  ctx: Runtime,
  visit: Visit,
  cases: readonly Case[],
  buttons: Button[],
): Promise<VNode> {
  const cards = await fillCards(ctx, visit, cases);
  const offered = new Set(cards.flatMap((card) => card.buttons.map(({ to }) => to)));
  return (
    <>
      {cards.map((card) => (
        <CaseCard {...card} />
      ))}
      {buttons.some(({ to, role }) => !offered.has(to) && visit.may(role)) && (
        <section class="card">
          <h2>{visit.say('Actions', 'Ações')}</h2>
          <Actions buttons={buttons} />
        </section>
      )}
    </>
  );
}
