import type { Selectable } from 'kysely';
import { z } from 'zod';
import type { Context } from '../../platform/context.ts';
import type { Database } from '../../platform/db/database.ts';
import type { UploadsTable } from '../../platform/db/tables.ts';
import { type Tx, transact } from '../../platform/db/transaction.ts';
import { recordDeed } from '../../platform/history/audit.ts';
import { readUntil } from '../../platform/http/prefer.ts';
import { notFound, Problem, wrongState } from '../../platform/http/problem.ts';
import { inBoth } from '../../platform/language.ts';
import type { Message } from '../../platform/message.ts';
import { DAY } from '../../platform/time.ts';
import { jobKind, nudgeOf } from '../../work/work.ts';
import type { Summary } from './result.ts';

export interface Upload extends Selectable<UploadsTable> {
  result: Summary | null;
  problem: (Pick<Problem, 'status' | 'slug' | 'extra'> & { message: Message }) | null;
}

export type NewUpload = Pick<Upload, 'id' | 'name' | 'operator' | 'isTrial'>;

/** How long the file of a trial is kept, so that it can be applied. */
export const TRIAL_KEPT_FOR = DAY;

export const APPLY = jobKind({
  kind: 'apply-upload',
  queue: 'chores',
  job: z.object({ uploadId: z.guid() }),
  name: ({ uploadId }) => `upload ${uploadId}`,
});

/** Stores it as waiting, unless it is stored already. Gives whether it was new. */
export async function insertUpload({ db, now }: Tx, upload: NewUpload): Promise<boolean> {
  const inserted = await db
    .insertInto('uploads')
    .values({ ...upload, state: 'waiting', receivedAt: now })
    .onConflict((conflict) => conflict.doNothing())
    .returning('id')
    .execute();
  return inserted.length > 0;
}

/** The daily fetch is nobody's deed. */
export async function recordUpload(tx: Tx, { name, operator, isTrial }: NewUpload): Promise<void> {
  const action = isTrial ? 'try-upload' : 'upload';
  if (operator) await recordDeed(tx, { entity: 'statement', action, subject: name, operator });
}

export function findUpload(db: Database, id: string): Promise<Upload | undefined> {
  return db.selectFrom('uploads').selectAll().where('id', '=', id).$castTo<Upload>().executeTakeFirst();
}

export async function getUpload({ db }: Context, id: string): Promise<Upload> {
  const upload = z.guid().safeParse(id).success && (await findUpload(db, id));
  if (!upload) throw notFound({ en: 'such upload', ptBR: 'esse arquivo enviado' });
  return upload;
}

export const isFinished = ({ state }: Upload): boolean => state === 'done' || state === 'failed';

/** Gives it as it stands once it is finished, or the time is up. */
export function awaitUpload(
  { db }: Context,
  upload: Upload,
  withinMs: number,
  signal: AbortSignal,
): Promise<Upload> {
  return readUntil(upload, {
    read: async () => (await findUpload(db, upload.id)) ?? upload,
    isDone: isFinished,
    withinMs,
    signal,
  });
}

export function failUpload(
  ctx: Context,
  id: string,
  { status, slug, said: message, extra }: Problem,
): Promise<void> {
  return transact(ctx, async ({ db }) => {
    const problem = JSON.stringify({ status, slug, message, extra });
    await db
      .updateTable('uploads')
      .set({ state: 'failed', problem })
      .where('id', '=', id)
      .where('state', '=', 'waiting')
      .execute();
    await db.deleteFrom('uploadChunks').where('uploadId', '=', id).execute();
  });
}

export async function isFileKept(db: Database, uploadId: string): Promise<boolean> {
  return (
    (await db.selectFrom('uploadChunks').select('number').where('uploadId', '=', uploadId).limit(1).execute())
      .length > 0
  );
}

/** The file is read afresh, since payments have moved on. Whoever asks second is told who was first. */
export function applyTrial(ctx: Context, id: string, operator: string): Promise<void> {
  return transact(ctx, async (tx) => {
    const { db } = tx;
    const upload = await db
      .selectFrom('uploads')
      .select(['isTrial', 'state', 'name', 'operator', 'receivedAt'])
      .where('id', '=', id)
      .forUpdate()
      .executeTakeFirst();
    if (upload && !upload.isTrial) throw alreadyAsked(tx, upload);
    if (upload?.state !== 'done' || !(await isFileKept(db, id)))
      throw wrongState({
        en: 'The file of this trial is not kept any more. Upload it again.',
        ptBR: 'O arquivo desta simulação não está mais guardado. Envie-o de novo.',
      });
    await db.deleteFrom('findings').where('uploadId', '=', id).execute();
    const fresh = {
      isTrial: false,
      state: 'waiting',
      operator,
      attempts: 0,
      result: null,
      statementId: null,
      receivedAt: tx.now,
    } as const;
    await db.updateTable('uploads').set(fresh).where('id', '=', id).execute();
    await recordDeed(tx, { entity: 'statement', action: 'apply-trial', subject: upload.name, operator });
    tx.nudges.push(nudgeOf(APPLY, { uploadId: id }));
  });
}

function alreadyAsked(
  { settings }: Tx,
  { operator, receivedAt }: Pick<Upload, 'operator' | 'receivedAt'>,
): Problem {
  return wrongState(
    inBoth(settings, ({ say, time }) =>
      say(
        `${operator ?? 'The daily fetch'} already had this file applied, at ${time(receivedAt)}. Nothing more was done.`,
        `${operator ?? 'A busca diária'} já mandou aplicar este arquivo, em ${time(receivedAt)}. Nada mais foi feito.`,
      ),
    ),
  );
}
