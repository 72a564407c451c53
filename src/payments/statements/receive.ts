import { createHash, randomUUID } from 'node:crypto';
import { pipeline as join, Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { sql } from 'kysely';
import { v5 as uuidFor } from 'uuid';
import { createReporter } from '../../cases/reporter.ts';
import type { Context } from '../../platform/context.ts';
import type { Database } from '../../platform/db/database.ts';
import { type Tx, transact } from '../../platform/db/transaction.ts';
import { Problem } from '../../platform/http/problem.ts';
import { excerpt } from '../../platform/text.ts';
import { HOUR, plus } from '../../platform/time.ts';
import { nudgeOf } from '../../work/work.ts';
import { limited, requireSize } from './file.ts';
import { APPLY, findUpload, insertUpload, type NewUpload, recordUpload, type Upload } from './uploads.ts';

// Web and the workers share no disk, so an uploaded file goes to a worker through Postgres.

const CHUNK_BYTES = 256 * 1024;
const MAX_WAITING = 20;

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
  await requireRoom(ctx);

  const id = randomUUID();
  const hash = createHash('sha256');
  async function* hashed(): AsyncGenerator<Buffer> {
    for await (const chunk of limited(stream)) {
      hash.update(chunk);
      yield chunk;
    }
  }
  try {
    await db
      .insertInto('uploads')
      .values({ ...about, id, state: 'receiving', receivedAt: now() })
      .execute();
    await pipeline(hashed(), createGzip({ level: 1, chunkSize: CHUNK_BYTES }), (parts) =>
      storeChunks(db, id, parts as AsyncIterable<Buffer>),
    );
    const sha256 = hash.digest('hex');
    const finalId = page ? uuidFor(JSON.stringify([page, about, sha256]), PRESSED_UPLOADS) : id;
    return await transact(ctx, (tx) => takeIn(tx, id, { ...about, id: finalId }, sha256));
  } catch (error) {
    // Postgres may be what cut it off, and then this is tried until Postgres is back.
    await dropUnfinished(db, id).catch(createReporter(ctx, (tx) => dropUnfinished(tx.db, id)));
    throw error;
  }
}

/** A file that is still arriving counts only at first, since its `web` may have been killed. */
async function requireRoom({ db, now, settings }: Context): Promise<void> {
  const { rows } = await sql`
    select from uploads
    where state = 'waiting' and received_at > ${plus(now(), -HOUR)}
      or state = 'receiving' and received_at > ${plus(now(), -settings.timings.sweep.uploadArrives)}
    limit ${MAX_WAITING}`.execute(db);
  if (rows.length === MAX_WAITING)
    throw new Problem(429, 'too-many', {
      en: `${MAX_WAITING} files are arriving or waiting already. Try again in a minute, and check that a scheduler is running.`,
      ptBR: `Já há ${MAX_WAITING} arquivos chegando ou aguardando. Tente de novo em um minuto, e verifique se há um scheduler rodando.`,
    });
}

/** One whose last commit worked, with its answer lost, stays and is applied. */
async function dropUnfinished(db: Database, id: string): Promise<void> {
  await db.deleteFrom('uploads').where('id', '=', id).where('state', '=', 'receiving').execute();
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
    : await db
        .selectFrom('statements')
        .select('id')
        .where('sha256', '=', sha256)
        .where('totals', 'is not', null)
        .executeTakeFirst();
  if (earlier) await db.deleteFrom('uploadChunks').where('uploadId', '=', id).execute();
  else tx.nudges.push(nudgeOf(APPLY, { uploadId: id }));
  return db
    .updateTable('uploads')
    .set(earlier ? { state: 'done', statementId: earlier.id } : { state: 'waiting' })
    .where('id', '=', id)
    .returningAll()
    .$castTo<Upload>()
    .executeTakeFirstOrThrow();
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
