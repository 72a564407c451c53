import { sql } from 'kysely';
import { type CaseKind, EXAMPLE_TIME } from '../../cases/kind.ts';
import type { Lateness, Monitor } from '../../cases/monitor.ts';
import { ifLate } from '../../cases/monitor.ts';
import type { Context } from '../../platform/context.ts';
import { inEnglish } from '../../platform/message.ts';
import { HOUR, MINUTE, plus } from '../../platform/time.ts';
import { work } from '../../work/work.ts';
import { applyUpload } from './apply.ts';
import { APPLY, TRIAL_KEPT_FOR } from './uploads.ts';

/** `answer` is the file's name. */
export const STATEMENT_STUCK: CaseKind<Lateness> = {
  name: 'statement-stuck',
  gravity: 'routine',
  audience: 'payments',
  words: ({ say, time }, _, { since, answer }) => ({
    title: say('A statement is not getting applied', 'Um extrato não está sendo aplicado'),
    happened: say(
      `The file "${inEnglish(answer ?? '')}" came at ${time(since)}, and is not finished.`,
      `O arquivo "${inEnglish(answer ?? '')}" chegou em ${time(since)}, e não foi concluído.`,
    ),
    toDo: say(
      "Read the scheduler's log. Vigia keeps trying, and goes on from where it stopped.",
      'Leia o log do scheduler. O Vigia continua tentando, e retoma de onde parou.',
    ),
    page: '/statements',
  }),
  subjectInPortuguese: () => 'extratos',
  runbook: {
    section: 'statements',
    english: {
      means: 'An uploaded file is still not applied after 15 minutes',
      toDo: "Read the scheduler's log. Vigia continues from where it stopped",
      closes: 'by itself',
    },
    portuguese: [
      'Um arquivo foi enviado há 15 minutos, e a conferência ainda não terminou.',
      '**Equipe técnica:** leia o log do `scheduler`. O Vigia retoma de onde parou, e o caso fecha sozinho.',
    ],
  },
  examples: { subject: 'statements', details: [{ since: EXAMPLE_TIME, answer: 'vendas.csv' }] },
};

export const applyingUploads = work({
  ...APPLY,
  rows: sql`select id as upload_id, received_at as due_at from uploads where state in ('waiting', 'applying')`,
  run: (ctx, { uploadId }) => applyUpload(ctx, uploadId),
});

/** The largest file takes about a minute, whatever the other timings. */
export const uploadMonitor: Monitor<Lateness> = {
  kind: STATEMENT_STUCK,
  async see(ctx) {
    const oldest = await ctx.db
      .selectFrom('uploads')
      .select(['receivedAt as since', 'name as answer'])
      .where('state', 'in', ['waiting', 'applying'])
      .orderBy('receivedAt')
      .limit(1)
      .executeTakeFirst();
    return oldest ? ifLate(ctx, 'statements', oldest, 15 * MINUTE) : [];
  },
};

/** An upload that changed nothing is kept only for a while. */
export async function forgetUploads({ db, now }: Context, cutoff: Date): Promise<void> {
  const old = db.selectFrom('uploads').select('id').where('receivedAt', '<', plus(now(), -TRIAL_KEPT_FOR));
  await db
    .deleteFrom('uploadChunks')
    .where('uploadId', 'in', old.where('state', '=', 'done'))
    .execute();
  await db
    .deleteFrom('uploads')
    .where('id', 'in', old)
    .where('receivedAt', '<', cutoff)
    .where('statementId', 'is', null)
    .where('state', '<>', 'waiting')
    .execute();
  // No request lasts this long, so the `web` that was taking it has died.
  await db
    .deleteFrom('uploads')
    .where('state', '=', 'receiving')
    .where('receivedAt', '<', plus(now(), -HOUR))
    .execute();
}
