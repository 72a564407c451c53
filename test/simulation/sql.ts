import { Kysely, PostgresAdapter, PostgresQueryCompiler } from 'kysely';

/**
 * A database that answers each statement with the function whose key is a part of its text. That function gives the
 * rows. A statement that is not listed fails the run.
 */
export function answering(statements) {
  async function executeQuery(statement) {
    const known = Object.keys(statements).find((text) => statement.sql.includes(text));
    if (!known) throw new Error(`a statement that is not simulated: ${statement.sql}`);
    return { rows: statements[known](statement) ?? [] };
  }

  const nothing = async () => {};
  const driver = {
    init: nothing,
    acquireConnection: async () => ({ executeQuery }),
    releaseConnection: nothing,
  };
  return new Kysely({
    dialect: {
      createDriver: () => driver,
      createAdapter: () => new PostgresAdapter(),
      createQueryCompiler: () => new PostgresQueryCompiler(),
    },
  });
}
