import type pg from 'pg';

export type Send = (text: string, values?: unknown[]) => Promise<pg.QueryResult>;

/**
 * Behind a pooler such as PgBouncer, each transaction may get another session. So each one first runs `settings`,
 * and a statement that is sent alone gets a transaction of its own.
 */
export function behindPooler(send: Send, settings: string): Send {
  // The isolation level is fixed before a transaction's first query, so a setting would come too late.
  const begin = `begin isolation level read committed; ${settings}`;
  let isInTransaction = false;

  return async (text, values) => {
    if (text === 'commit' || text === 'rollback') isInTransaction = false;
    else if (!isInTransaction) return beginWith(text, values);
    return send(text, values);
  };

  async function beginWith(text: string, values?: unknown[]): Promise<pg.QueryResult> {
    const begun = await send(begin);
    isInTransaction = text === 'begin';
    if (isInTransaction) return begun;
    try {
      const result = await send(text, values);
      await send('commit');
      return result;
    } catch (error) {
      await Promise.allSettled([send('rollback')]);
      throw error;
    }
  }
}
