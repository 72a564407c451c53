export const consoleSupport = `
alter table orders add column unsent text check (unsent in ('recent', 'backlog'));
update orders set unsent = case when state = 'captured' and facts #>> '{firstSeenPaid,source}' = 'backfill' then 'backlog' else 'recent' end
where paid and state not in ('delivered', 'dismissed');
create index orders_unsent on orders (unsent, seq) where unsent is not null;

create table order_terms (
  seq bigint primary key,
  terms tsvector not null
);
insert into order_terms select seq, array_to_tsvector(array[lower(code)]) from orders;
create index order_terms_search on order_terms using gin (terms) with (gin_pending_list_limit = 256);
create index payments_by_customer on payments ((lower(customer_name) collate "C"));
create index cases_open_by_kind on cases (kind, id) where status = 'open';

-- Counts by state, as rows of differences: writers never wait on a counter, and the sweep adds them up.
create table tallies (
  entity text not null,
  state text not null,
  unsent text,
  count bigint not null
);
insert into tallies select 'order', state, unsent, count(*) from orders group by 2, 3;
insert into tallies select 'payment', state, null, count(*) from payments group by 2;

create function tally_orders() returns trigger language plpgsql as $$ begin
  if tg_op = 'INSERT' then insert into tallies select 'order', state, unsent, count(*) from added group by 2, 3;
  elsif tg_op = 'DELETE' then insert into tallies values ('order', old.state, old.unsent, -1);
  else insert into tallies values ('order', old.state, old.unsent, -1), ('order', new.state, new.unsent, 1);
  end if;
  return null;
end $$;
create trigger tally_added after insert on orders referencing new table as added execute function tally_orders();
create trigger tally_deleted after delete on orders for each row execute function tally_orders();
create trigger tally_moved after update on orders for each row
  when (old.state <> new.state or old.unsent is distinct from new.unsent) execute function tally_orders();

create function tally_payments() returns trigger language plpgsql as $$ begin
  if tg_op = 'INSERT' then insert into tallies select 'payment', state, null, count(*) from added group by 2;
  elsif tg_op = 'DELETE' then insert into tallies values ('payment', old.state, null, -1);
  else insert into tallies values ('payment', old.state, null, -1), ('payment', new.state, null, 1);
  end if;
  return null;
end $$;
create trigger tally_added after insert on payments referencing new table as added execute function tally_payments();
create trigger tally_deleted after delete on payments for each row execute function tally_payments();
create trigger tally_moved after update on payments for each row when (old.state <> new.state) execute function tally_payments();

create table webhook_hours (
  hour timestamptz primary key,
  count integer not null
);
`;
