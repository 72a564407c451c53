import { createHmac, hash, randomBytes } from 'node:crypto';
import type { Settings } from '../../platform/config/settings.ts';
import type { Context } from '../../platform/context.ts';
import { transact } from '../../platform/db/transaction.ts';
import { recordDeed } from '../../platform/history/audit.ts';
import { everyName, signOnNames } from '../../platform/people.ts';
import { describeError } from '../../platform/text.ts';
import { msBetween, plus } from '../../platform/time.ts';

// Sessions are in Postgres, so that every web process knows them and the console opens with Redis down.

/** What let a person in. Their session lasts only while the settings still hold it. */
export type Credential = { password: string } | { issuer: string };

export interface Entry {
  name: string;
  credential: Credential;
  /** Where they came from, for the audit. */
  address: string;
}

// The time of use is written at most this often in each idle timeout: once a minute, by default.
const WRITES_PER_TIMEOUT = 120;

const hashOf = (token: string): string => hash('sha256', token);

// Keyed by the token, which is not stored, so a copy of the table gives nothing to guess a password against.
const sealOf = (token: string, name: string, credential: Credential): string =>
  createHmac('sha256', token)
    .update(JSON.stringify([name, credential]))
    .digest('hex');

function credentialsOf({ web }: Settings, name: string): Credential[] {
  const passwords = web.operators.filter((one) => one.name === name).map(({ password }) => ({ password }));
  return web.signOn && signOnNames(web).includes(name)
    ? [...passwords, { issuer: web.signOn.issuer }]
    : passwords;
}

/** Gives the token, and ends the session that the browser had before. */
export async function startSession(ctx: Context, entry: Entry, replaced = ''): Promise<string> {
  const { name, credential, address } = entry;
  const token = randomBytes(32).toString('base64url');
  await transact(ctx, async (tx) => {
    const { db, now, settings } = tx;
    const oldest = plus(now, -settings.web.session.lifetime);
    await db
      .deleteFrom('sessions')
      .where((eb) => eb('startedAt', '<', oldest).or('tokenHash', '=', hashOf(replaced)))
      .execute();
    const seal = sealOf(token, name, credential);
    await db
      .insertInto('sessions')
      .values({ tokenHash: hashOf(token), operator: name, seal, startedAt: now, usedAt: now })
      .execute();
    const subject = 'issuer' in credential ? `${address} (${new URL(credential.issuer).host})` : address;
    await recordDeed(tx, { entity: 'login', action: 'login', subject, operator: name });
  });
  return token;
}

/** The name of the session's operator, unless it has ended. `isUse` puts off its idle timeout. */
export async function readSession(ctx: Context, token: string, isUse: boolean): Promise<string | undefined> {
  const { db, settings, log } = ctx;
  const [tokenHash, now, { idle, lifetime }] = [hashOf(token), ctx.now(), settings.web.session];
  const found = await db
    .selectFrom('sessions')
    .selectAll()
    .where('tokenHash', '=', tokenHash)
    .executeTakeFirst();
  if (!found) return undefined;

  const { operator, seal, startedAt, usedAt } = found;
  const isLive =
    msBetween(startedAt, now) < lifetime &&
    msBetween(usedAt, now) < idle &&
    credentialsOf(settings, operator).some((credential) => sealOf(token, operator, credential) === seal);
  // A database that takes no writes can still be looked at.
  const skip = (error: unknown): void =>
    log.debug({ reason: describeError(error) }, 'left a session as it was');
  if (!isLive) await db.deleteFrom('sessions').where('tokenHash', '=', tokenHash).execute().catch(skip);
  else if (isUse && msBetween(usedAt, now) > idle / WRITES_PER_TIMEOUT)
    await db
      .updateTable('sessions')
      .set({ usedAt: now })
      .where('tokenHash', '=', tokenHash)
      .execute()
      .catch(skip);
  return isLive ? operator : undefined;
}

export function endSession(ctx: Context, token: string, address: string): Promise<void> {
  return transact(ctx, async (tx) => {
    const ended = await tx.db
      .deleteFrom('sessions')
      .where('tokenHash', '=', hashOf(token))
      .returning('operator')
      .executeTakeFirst();
    if (ended) await recordDeed(tx, { entity: 'login', action: 'logout', subject: address, ...ended });
  });
}

/** Their sessions are refused in any case. Deleting them keeps it so if the name is given out again. */
export async function endSessionsOfRemoved({ db, settings }: Context): Promise<void> {
  await db
    .deleteFrom('sessions')
    .where('operator', 'not in', ['', ...everyName(settings.web)])
    .execute();
}
