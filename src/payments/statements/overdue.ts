import { sql } from 'kysely';
import { reportLateness } from '../../cases/lateness.ts';
import type { Context } from '../../platform/context.ts';
import type { Database } from '../../platform/db/database.ts';
import { MINUTE, plus } from '../../platform/time.ts';
import { work } from '../../work/work.ts';
import { applyUpload } from './apply.ts';
import { APPLY, TRIAL_KEPT_FOR, type Upload } from './uploads.ts';

function unfinishedUploads(db: Database): Promise<Pick<Upload, 'id' | 'name' | 'receivedAt'>[]> {
  return db
    .selectFrom('uploads')
    .select(['id', 'name', 'receivedAt'])
    .where('state', 'in', ['waiting', 'applying'])
    .orderBy('receivedAt')
    .execute();
}

export const applyingUploads = work({
  ...APPLY,
  rows: sql`select id as upload_id, received_at as due_at from uploads where state in ('waiting', 'applying')`,
  run: (ctx, { uploadId }) => applyUpload(ctx, uploadId),
});

/** The largest file takes about a minute, whatever the other timings. */
export async function reviewUploads(ctx: Context): Promise<void> {
  const [oldest] = await unfinishedUploads(ctx.db);
  await reportLateness(
    ctx,
    { kind: 'statement-stuck', subject: 'statements' },
    oldest?.receivedAt,
    oldest?.name,
    { limit: 15 * MINUTE },
  );
}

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
    .where((eb) =>
      eb('state', '=', 'receiving').or(
        eb('receivedAt', '<', cutoff).and('statementId', 'is', null).and('state', '<>', 'waiting'),
      ),
    )
    .execute();
}
