export const names = `
alter table orders rename column concern to open_case;
alter table payments rename column concern to open_case;
alter table orders rename column goes_as_is to send_incomplete;
alter table duties rename to scheduled_tasks;
alter table presses rename to form_submissions;
alter table pied_turn rename to pied_lock;
alter table tallies rename to state_counts;

create or replace function tally_orders() returns trigger language plpgsql as $$ begin
  if tg_op = 'INSERT' then insert into state_counts select 'order', state, unsent, count(*) from added group by 2, 3;
  elsif tg_op = 'DELETE' then insert into state_counts values ('order', old.state, old.unsent, -1);
  else insert into state_counts values ('order', old.state, old.unsent, -1), ('order', new.state, new.unsent, 1);
  end if;
  return null;
end $$;

create or replace function tally_payments() returns trigger language plpgsql as $$ begin
  if tg_op = 'INSERT' then insert into state_counts select 'payment', state, null, count(*) from added group by 2;
  elsif tg_op = 'DELETE' then insert into state_counts values ('payment', old.state, null, -1);
  else insert into state_counts values ('payment', old.state, null, -1), ('payment', new.state, null, 1);
  end if;
  return null;
end $$;
`;
