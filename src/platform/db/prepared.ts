import type pg from 'pg';
import type { Send } from './pooler.ts';

// Postgres takes longer to parse and plan the write of one order than to run it. So a statement that
// carries this mark is prepared once on each connection. Behind a pooler none is.

export const PREPARED_MARK = '/* prepared */';

// Each takes some 200 kB in its Postgres process. An update has a text for each set of columns that it changes.
const MAX_PREPARED = 64;

// "Cached plan must not change result type": a migration or a restore has changed a table that a statement reads whole.
const PLAN_OUTDATED = '0A000';

/** Runs statements on one connection, which must lead straight to Postgres. */
export function preparingOn(client: pg.ClientBase): Send {
  const names = new Map<string, string>();
  let count = 0;

  function nameOf(text: string): string | undefined {
    if (!text.includes(PREPARED_MARK)) return undefined;
    if (!names.has(text) && count < MAX_PREPARED) names.set(text, `vigia_${++count}`);
    return names.get(text);
  }

  return async (text, values) => {
    const name = nameOf(text);
    if (!name) return client.query(text, values);
    try {
      return await client.query({ name, text, values });
    } catch (error) {
      if ((error as pg.DatabaseError).code !== PLAN_OUTDATED) throw error;
      // It has not run. Inside a transaction this fails too, and the work's next try prepares it anew.
      names.delete(text);
      return client.query(text, values);
    }
  };
}
