import { createHash, randomUUID } from 'node:crypto';
import { pipeline as join, Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import type { Selectable } from 'kysely';
import { v5 as uuidFor } from 'uuid';
import type { Nudge } from '../../../queues/producer.ts';
import { reportLateness } from '../../cases/lateness.ts';
import type { Context } from '../../platform/context.ts';
import type { Database } from '../../platform/db/database.ts';
import type { UploadsTable } from '../../platform/db/tables.ts';
import { type Tx, transact } from '../../platform/db/transaction.ts';
import { readUntil } from '../../platform/http/prefer.ts';
import { Problem, wrongState } from '../../platform/http/problem.ts';
import { inBoth } from '../../platform/language.ts';
import { excerpt } from '../../platform/text.ts';
import { DAY, HOUR, MINUTE, plus } from '../../platform/time.ts';
import { recordDeed } from '../../records/audit.ts';
import { limited, requireSize } from './file.ts';
import type { Summary } from './result.ts';

// Web and the workers share no disk, so an uploaded file goes to a worker through Postgres.

export interface Upload extends Selectable<UploadsTable> {
  result: Summary | null;
  problem: Pick<Problem, 'status' | 'slug' | 'message' | 'extra'> | null;
}

export type NewUpload = Pick<Upload, 'id' | 'name' | 'operator' | 'isTrial'>;

const CHUNK_BYTES = 256 * 1024;
const MAX_WAITING = 20;

/** How long the file of a trial is kept, so that it can be applied. */
export const TRIAL_KEPT_FOR = DAY;

const nudgeOf = ({ id }: { id: string }): Nudge => ({
  queue: 'chores',
  name: `upload ${id}`,
  data: { uploadId: id },
});

const PRESSED_UPLOADS = '0b6f1d52-3c7e-4a89-b1f4-92d85e6c7a30';

/**
 * Stores a file as it comes, and reads none of it. One that is cut off leaves nothing behind. `page` marks the
 * page whose form sent it: the same file from the same page, as after a double click, is one upload.
 */
export async function receiveUpload(
  ctx: Context,
  { stream, statedBytes }: { stream: Readable; statedBytes: number },
  { page, ...given }: Omit<NewUpload, 'id'> & { page?: string | undefined },
): Promise<Upload> {
  const { db, now } = ctx;
  const about = { ...given, name: excerpt(given.name, 200) };
  requireSize(statedBytes);
  const waiting = db
    .selectFrom('uploads')
    .select('id')
    .where('state', 'in', ['receiving', 'waiting'])
    .where('receivedAt', '>', plus(now(), -HOUR));
  if ((await waiting.limit(MAX_WAITING).execute()).length === MAX_WAITING)
    throw new Problem(429, 'too-many', {
      en: `${MAX_WAITING} files are waiting already. Check that a scheduler is running.`,
      ptBR: `Já há ${MAX_WAITING} arquivos aguardando. Verifique se há um scheduler rodando.`,
    });

  const id = randomUUID();
  await db
    .insertInto('uploads')
    .values({ ...about, id, state: 'receiving', receivedAt: now() })
    .execute();
  const hash = createHash('sha256');
  async function* hashed(): AsyncGenerator<Buffer> {
    for await (const chunk of limited(stream)) {
      hash.update(chunk);
      yield chunk;
    }
  }
  try {
    await pipeline(hashed(), createGzip({ level: 1, chunkSize: CHUNK_BYTES }), (parts) =>
      storeChunks(db, id, parts as AsyncIterable<Buffer>),
    );
  } catch (error) {
    await db
      .deleteFrom('uploads')
      .where('id', '=', id)
      .execute()
      .catch(() => []);
    throw error;
  }
  const sha256 = hash.digest('hex');
  const finalId = page ? uuidFor(JSON.stringify([page, about, sha256]), PRESSED_UPLOADS) : id;
  return transact(ctx, (tx) => takeIn(tx, id, { ...about, id: finalId }, sha256));
}

/** Ends the receiving of a file. If its id is taken, it repeats a press, and is dropped for the upload of the first. */
async function takeIn(tx: Tx, receivedId: string, about: NewUpload, sha256: string): Promise<Upload> {
  const { db } = tx;
  const { id } = about;
  if (id !== receivedId) {
    const isFirst = await insertUpload(tx, about);
    if (isFirst)
      await db.updateTable('uploadChunks').set({ uploadId: id }).where('uploadId', '=', receivedId).execute();
    await db.deleteFrom('uploads').where('id', '=', receivedId).execute();
    if (!isFirst) return (await findUpload(db, id)) as Upload;
  }
  await recordUpload(tx, about);

  // A file that was applied before needs no worker.
  const earlier = about.isTrial
    ? undefined
    : await db.selectFrom('statements').select('id').where('sha256', '=', sha256).executeTakeFirst();
  if (earlier) await db.deleteFrom('uploadChunks').where('uploadId', '=', id).execute();
  else tx.nudges.push(nudgeOf(about));
  return db
    .updateTable('uploads')
    .set(earlier ? { state: 'done', statementId: earlier.id } : { state: 'waiting' })
    .where('id', '=', id)
    .returningAll()
    .$castTo<Upload>()
    .executeTakeFirstOrThrow();
}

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

async function storeChunks(db: Database, uploadId: string, parts: AsyncIterable<Buffer>): Promise<void> {
  let [number, held, size] = [0, [] as Buffer[], 0];
  const store = (): Promise<unknown> =>
    db
      .insertInto('uploadChunks')
      .values({ uploadId, number: number++, bytes: Buffer.concat(held) })
      .execute();
  for await (const part of parts) {
    held.push(part);
    size += part.length;
    if (size < CHUNK_BYTES) continue;
    await store();
    [held, size] = [[], 0];
  }
  await store();
}

export function bytesOf(db: Database, uploadId: string): Readable {
  async function* chunks(): AsyncGenerator<Buffer> {
    for (let number = 0; ; number++) {
      const chunk = await db
        .selectFrom('uploadChunks')
        .select('bytes')
        .where((eb) => eb.and({ uploadId, number }))
        .executeTakeFirst();
      if (!chunk) return;
      yield chunk.bytes;
    }
  }
  return join(Readable.from(chunks(), { highWaterMark: 1 }), createGunzip({ chunkSize: CHUNK_BYTES }), () => {
    // Reading fails with the same error.
  });
}

export function findUpload(db: Database, id: string): Promise<Upload | undefined> {
  return db.selectFrom('uploads').selectAll().where('id', '=', id).$castTo<Upload>().executeTakeFirst();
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
  { status, slug, message, extra }: Problem,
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
    tx.nudges.push(nudgeOf({ id }));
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

function unfinishedUploads(db: Database): Promise<Pick<Upload, 'id' | 'name' | 'receivedAt'>[]> {
  return db
    .selectFrom('uploads')
    .select(['id', 'name', 'receivedAt'])
    .where('state', 'in', ['waiting', 'applying'])
    .orderBy('receivedAt')
    .execute();
}

export async function overdueUploads({ db }: Context): Promise<Nudge[]> {
  return (await unfinishedUploads(db)).map(nudgeOf);
}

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
