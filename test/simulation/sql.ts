import { Kysely, PostgresAdapter, PostgresQueryCompiler } from 'kysely';

/**
 * A database that answers each statement with the function whose key is a part of its text. That function gives the
 * rows, and may add writes to `onCommit`. A statement that is not listed fails the run.
 */
export function answering(statements) {
  function connect() {
    const onCommit = [];
    async function executeQuery(statement) {
      const known = Object.keys(statements).find((text) => statement.sql.includes(text));
      if (!known) throw new Error(`a statement that is not simulated: ${statement.sql}`);
      return { rows: statements[known](statement, onCommit) ?? [] };
    }
    return { onCommit, executeQuery };
  }

  const nothing = async () => {};
  const driver = {
    init: nothing,
    acquireConnection: async () => connect(),
    beginTransaction: nothing,
    async commitTransaction({ onCommit }) {
      for (const write of onCommit) write();
    },
    rollbackTransaction: nothing,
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
