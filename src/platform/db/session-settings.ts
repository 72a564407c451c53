// A server, a database, a role or PGOPTIONS may each change a session's defaults, so Vigia sets all that it depends on.
// Two stay the server's: search_path, by which an installation chooses its schema, and default_transaction_read_only,
// by which a host or a failover stops writes. The driver itself asks for UTF-8 as it connects.

const FIXED = {
  // The forms in which the driver and Vigia's SQL read and write values.
  datestyle: 'ISO, MDY',
  intervalstyle: 'postgres',
  timezone: 'UTC',
  bytea_output: 'hex',
  extra_float_digits: 3,
  standard_conforming_strings: 'on',
  array_nulls: 'on',
  // A statement that has waited for a lock must see what the lock's holder wrote.
  default_transaction_isolation: 'read committed',
  // The statement timeout bounds a wait, and the pool closes idle connections.
  lock_timeout: 0,
  transaction_timeout: 0,
  idle_session_timeout: 0,
  // A process that is frozen or cut off must not keep its row locks.
  idle_in_transaction_session_timeout: '15s',
  // Compiling a search of a large table takes longer than running it.
  jit: 'off',
  // Every cursor is read to its end. A plan for a quick first row may compare each payment with a whole day's calls.
  cursor_tuple_fraction: 1,
};

/** A query that applies Vigia's settings. It passes over any that this version of Postgres lacks. */
export function applySettings(scope: 'session' | 'transaction', statementTimeout: number): string {
  const rows = [
    ...Object.entries({ ...FIXED, statement_timeout: statementTimeout }).map(
      ([name, value]) => `('${name}', '${value}')`,
    ),
    // A 200 to PIED, and a claim before a call, must outlive a crash. Any level but `off` sees to that.
    `('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'))`,
  ];
  return `select count(set_config(name, value, ${scope === 'transaction'}))
    from (values ${rows.join(', ')}) as wanted (name, value) where current_setting(name, true) is not null`;
}
