// `require_caught_up` runs for each write, and an SQL function that it calls is planned anew in each transaction.
export const cheaperCheck = `
create or replace function newest_migration() returns text language plpgsql stable as $$ begin
  return (select max(name collate "C") from kysely_migration);
end $$;
`;
