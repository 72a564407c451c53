import type { Selectable } from 'kysely';
import { DateTime } from 'luxon';
import { closeCases } from '../../cases/cases.ts';
import type { CaseKind } from '../../cases/kind.ts';
import type { Monitor } from '../../cases/monitor.ts';
import { lastAnswer } from '../../cases/words.ts';
import { atMinute } from '../../platform/calendar.ts';
import type { Settings } from '../../platform/config/settings.ts';
import { addDays, dayOf } from '../../platform/days.ts';
import type { ExpectedStatementsTable } from '../../platform/db/tables.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import type { Message } from '../../platform/message.ts';
import { DAY, HOUR, msBetween } from '../../platform/time.ts';
import { DAILY_FILE } from '../messages.ts';

export const STATEMENT_MISSING: CaseKind<{ answer: Message | null }> = {
  name: 'statement-missing',
  gravity: 'routine',
  audience: 'payments',
  words: (language, day, { answer }) => ({
    title: language.say(
      "The acquirer's daily file has not come",
      'O arquivo diário do adquirente não chegou',
    ),
    happened:
      language.say(
        `The file due on ${day} is over an hour late, so the sales of the day before are unchecked.`,
        `O arquivo de ${day} está mais de uma hora atrasado, e as vendas do dia anterior não foram conferidas.`,
      ) + lastAnswer(language, answer),
    toDo: language.say(
      'Check STATEMENT_URL, or get the daily file from the acquirer and upload it.',
      'Verifique STATEMENT_URL, ou obtenha o arquivo diário com o adquirente e envie-o.',
    ),
    page: '/statements',
  }),
  runbook: {
    section: 'statements',
    english: {
      means: "A day's file is an hour late, so that day's sales are unchecked",
      toDo: 'Check `STATEMENT_URL`, or get the CIELO03 file from Cielo and upload it',
      closes: 'by itself',
    },
    portuguese: [
      'O arquivo está mais de uma hora atrasado, e as vendas do dia anterior não foram conferidas.',
      'Obtenha o arquivo CIELO03 com a Cielo e envie-o em **Extratos**, no quadro **Enviar um extrato**. O caso fecha sozinho. Para desistir do arquivo daquele dia, clique em **Fechar caso**.',
      '**Equipe técnica:** verifique `STATEMENT_URL`.',
    ],
  },
  examples: {
    subject: '2026-09-18',
    details: [{ answer: DAILY_FILE.absent() }],
  },
};

type Expected = Selectable<ExpectedStatementsTable>;

// How far back a missing file is still fetched, and a long stop made up for.
const DAYS_BACK = 14;

export function dueAtOn({ calendar, statements }: Settings, day: string): Date {
  return atMinute(DateTime.fromISO(day, { zone: calendar.zone }), statements.minuteOfDay);
}

/** The files that are due and have not come. None is expected until there is a URL, or a daily file was applied. */
export async function awaitedStatements({ db, settings, now }: Tx): Promise<Expected[]> {
  const day = dayOf(settings, now);
  const { last, covered } = await db
    .selectNoFrom((eb) => [
      eb
        .selectFrom('expectedStatements')
        .select((row) => row.fn.max<string | null>('day').as('day'))
        .as('last'),
      eb
        .selectFrom('coveredDays')
        .select((row) => row.fn.min<Date | null>('coveredAt').as('at'))
        .as('covered'),
    ])
    .executeTakeFirstOrThrow();
  const firstByHand = covered && addDays(dayOf(settings, covered), 1);
  const from = last ? addDays(last, 1) : settings.statements.url ? day : firstByHand;
  if (!from || (!settings.statements.url && !covered)) return [];

  const recent = Array.from({ length: DAYS_BACK }, (_, back) => addDays(day, -back));
  const due = recent.filter((other) => other >= from && dueAtOn(settings, other) <= now);
  for (const other of due) {
    const arrived = db.selectFrom('coveredDays').select('day').where('day', '=', addDays(other, -1));
    await db
      .insertInto('expectedStatements')
      .values((eb) => ({ day: other, arrived: eb.exists(arrived).$castTo<boolean>() }))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
  return db
    .selectFrom('expectedStatements')
    .selectAll()
    .where('arrived', '=', false)
    .where('day', 'in', recent)
    .orderBy('day')
    .execute();
}

export const statementMonitor: Monitor<{ answer: Message | null }> = {
  kind: STATEMENT_MISSING,
  // Closing the case is how a person gives up on that day's file.
  staysClosedFor: Infinity,
  async see({ db, settings, now }) {
    const missing = await db
      .selectFrom('expectedStatements')
      .selectAll()
      .where('arrived', '=', false)
      .execute();
    return missing.map(({ day, attempts, lastError }) => {
      const lateBy = msBetween(dueAtOn(settings, day), now());
      // After a long stop, a file is late before it was ever fetched.
      const isUntried = Boolean(settings.statements.url) && attempts === 0;
      const isSlight = isUntried || lateBy < HOUR || lateBy > DAYS_BACK * DAY;
      return { subject: day, details: { answer: lastError }, isSlight };
    });
  },
};

/** However it came, the file that covers a day is the one due on the day after. */
export async function noteArrival(tx: Tx, covers: readonly string[]): Promise<void> {
  if (covers.length === 0) return;
  const days = covers.map((day) => addDays(day, 1));
  await tx.db.updateTable('expectedStatements').set({ arrived: true }).where('day', 'in', days).execute();
  // At once, so that whoever uploaded the file does not still see its case.
  await closeCases(
    tx,
    days.map((subject) => ({ kind: STATEMENT_MISSING, subject })),
  );
}

/** Where the file that is due on a day is. */
export function urlOf(template: string, day: string): string {
  return template.replaceAll('{date}', day).replaceAll('{yyyymmdd}', day.replaceAll('-', ''));
}
