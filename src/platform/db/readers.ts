import { sql } from 'kysely';
import type { Database } from './database.ts';
import { OWN_TABLES } from './migrate.ts';

/**
 * The roles that were given the right to read one of Vigia's tables, or a column of one, and `PUBLIC` if everyone was.
 * A superuser, and a member of the tables' owner or of Vigia's own role, can read them whatever is revoked, so is left out.
 */
export async function otherReaders(db: Database): Promise<string[]> {
  const { rows } = await sql<{ role: string }>`
    with tables as (
      select oid, relowner, relnamespace from pg_class
      where relname = any(${OWN_TABLES}) and relkind = 'r' and pg_table_is_visible(oid)
    ), roles as (
      select 'public'::name as name
      union all
      select rolname from pg_roles
      where not starts_with(rolname, 'pg_') and not pg_has_role(oid, current_user, 'member')
        and not exists (select from tables where pg_has_role(pg_roles.oid, relowner, 'member'))
    )
    select name::text as role from roles
    where exists (
      select from tables
      where has_any_column_privilege(name, oid, 'select') and has_schema_privilege(name, relnamespace, 'usage'))
    order by name`.execute(db);
  const roles = rows.map(({ role }) => role);
  return roles.includes('public') ? ['PUBLIC'] : roles;
}
