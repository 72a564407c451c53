import { type BreakerName, setHeld } from '../calls/breaker-store.ts';
import type { Database } from '../platform/db/database.ts';
import type { Tx } from '../platform/db/transaction.ts';
import { type Entity, recordHistory } from '../platform/history/history.ts';
import type { Name } from '../platform/history/labels.ts';
import { Problem } from '../platform/http/problem.ts';
import type { Action } from '../platform/http/route.ts';
import { recordEntries, requireCaughtUp } from '../platform/journal/journal.ts';
import { inBoth, type Language } from '../platform/language.ts';
import type { OperatorRole } from '../platform/roles.ts';
import type { Replay } from '../ports/feature.ts';
import { tickNudge } from '../work/periodic.ts';
import { closeCases, openCases } from './cases.ts';
import type { CaseKey, CaseKind } from './kind.ts';
import type { Monitor } from './monitor.ts';

/** An operator's switch that stops a wing's calls. */
export interface Hold {
  /** In its routes and its history, and as the subject of its case. */
  name: Entity;
  calls: [BreakerName, ...BreakerName[]];
  role: OperatorRole;
  /** Its case is open while it is held. */
  kind: CaseKind<HoldDetails>;
  hold: HoldStep;
  release: HoldStep;
}

interface HoldStep {
  /** Of its route. */
  summary: string;
  /** Of its button, where that says more than the action's name. */
  label?: Name;
  warning?: Name;
}

export interface HoldDetails {
  operator: string;
  reason: string;
}

export function holdCase({ kind, name }: Hold): CaseKey<HoldDetails> {
  return { kind, subject: name };
}

export interface HoldStanding {
  held: boolean;
  /** Changes with each hold and release. */
  version: number;
  /** Who held or released last. */
  last: { operator: string | null; reason: string | null; at: Date } | null;
}

/** One statement, so that the version belongs to the standing. */
export async function readHold(db: Database, hold: Hold): Promise<HoldStanding> {
  const lastStep = db
    .selectFrom('history')
    .select(['id', 'operator', 'detail', 'at'])
    .where('entity', '=', hold.name)
    .where('subject', '=', hold.name)
    .orderBy('id', 'desc')
    .limit(1);
  const { held, id, operator, detail, at } = await db
    .selectFrom('breakers')
    .leftJoin(lastStep.as('step'), (join) => join.onTrue())
    .select(['held', 'id', 'operator', 'detail', 'at'])
    .where('name', '=', hold.calls[0])
    .executeTakeFirstOrThrow();
  return { held, version: id ?? 0, last: at && { operator, reason: detail, at } };
}

async function lockHold({ db }: Tx, hold: Hold): Promise<HoldStanding> {
  await db
    .selectFrom('breakers')
    .select('name')
    .where('name', 'in', hold.calls)
    .orderBy('name')
    .forNoKeyUpdate()
    .execute();
  return readHold(db, hold);
}

export function holdInWords({ say, time }: Language, { held, last }: HoldStanding): string {
  if (!last)
    return held ? say('It is on hold.', 'Está suspenso.') : say('It is not on hold.', 'Não está suspenso.');
  const [who, when, why] = [last.operator ?? '', time(last.at), last.reason ? ` (${last.reason})` : ''];
  return held
    ? say(`${who} put it on hold at ${when}${why}.`, `${who} suspendeu em ${when}${why}.`)
    : say(`${who} released it at ${when}${why}.`, `${who} liberou em ${when}${why}.`);
}

/**
 * Holds or releases one wing's calls. One that is already out still finishes, and no other starts.
 * Gives whether that was a change.
 */
export async function setHold(tx: Tx, hold: Hold, held: boolean, action: Action): Promise<boolean> {
  const { operator, reason, version } = action;
  await requireCaughtUp(tx);
  const standing = await lockHold(tx, hold);
  if (version !== undefined && version !== standing.version) {
    const words = (language: Language): string =>
      `${language.say('The hold has changed since you saw it, so nothing was done.', 'A suspensão mudou desde que você a viu, então nada foi feito.')} ${holdInWords(language, standing)}`;
    throw new Problem(409, 'stale', inBoth(tx.settings, words));
  }
  if (standing.held === held) return false;

  await recordEntries(tx, [{ kind: `${hold.name}-hold`, subject: hold.name, data: { held, operator } }]);
  for (const name of hold.calls) await setHeld(tx, name, held);
  tx.nudges.push(tickNudge('sweep'));
  const [from, to] = held ? ['released', 'held'] : ['held', 'released'];
  await recordHistory(tx, hold.name, [
    { subject: hold.name, from, to, cause: 'operator', operator, detail: reason },
  ]);
  await (held
    ? openCases(tx, [{ ...holdCase(hold), details: { operator, reason } }])
    : closeCases(tx, [holdCase(hold)], { by: { operator, reason }, details: { overAt: tx.now } }));
  return true;
}

/** For a hold whose case must stay open for as long as it is held. */
export function holdMonitor(hold: Hold): Monitor<HoldDetails> {
  return {
    kind: hold.kind,
    staysClosedFor: 0,
    endsAtOnce: true,
    async see({ db }) {
      const { held, last } = await readHold(db, hold);
      const details = { operator: last?.operator ?? '', reason: last?.reason ?? '' };
      return held ? [{ subject: hold.name, details }] : [];
    },
  };
}

export function holdReplay(hold: Hold): Replay {
  return {
    kinds: [`${hold.name}-hold`],
    async putBack(tx, entries) {
      for (const { at, data } of entries) {
        const { held, operator } = data as { held: boolean; operator: string };
        await setHold({ ...tx, now: at }, hold, held, { operator, reason: '' });
      }
    },
  };
}
