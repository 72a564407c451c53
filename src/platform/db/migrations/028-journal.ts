// The table keeps its object id, which is a part of the database's identity.
const table = `
drop function require_no_rewind, signs_of_rewind;
drop trigger claimed_by_this_release on attempts;
delete from attempts;
alter table attempts rename to journal;
alter index attempts_pkey rename to journal_pkey;
alter sequence attempts_seq_seq rename to journal_seq_seq;
alter table journal drop column migration, add column about text collate "C" not null, add column entry text;
create index journal_unconfirmed on journal (about) where entry is not null;
comment on table journal is 'The latest entries of the journal. One that Redis has and this table lacks shows that the database has gone back.';
comment on column journal.about is 'The kind of the entry, a space, and its subject.';
comment on column journal.entry is 'Null once it has been seen in Redis.';

alter table database_identity add column journal_place text not null default '0-0';
comment on column database_identity.journal_place is 'The place in Redis up to which this database has all that the journal says.';

alter table orders add column journal_number integer not null default 0, add column last_shown json;
comment on column orders.last_shown is 'For one that was put back, until PIED shows it again: whether it was then paid, and removed.';
alter table payments add column journal_number integer not null default 0;
comment on column orders.journal_number is 'Counts its entries in the journal. An entry with no higher number is not put back.';
comment on column payments.journal_number is 'Counts its entries in the journal. An entry with no higher number is not put back.';
`;

const checks = `
create or replace function read_identity() returns jsonb language plpgsql as $$
declare
  parts jsonb := jsonb_build_object('table', to_regclass('journal')::oid,
    'database', (select oid from pg_database where datname = current_database()));
begin
  -- A host may forbid either function.
  begin
    parts := parts || jsonb_build_object('cluster', (pg_control_system()).system_identifier::text);
  exception when others then null; end;
  -- The control file shows a promotion only after the next checkpoint. The log's name shows it at once.
  begin
    parts := parts || jsonb_build_object('timeline', left(pg_walfile_name(pg_current_wal_insert_lsn()), 8));
  exception when others then null; end;
  return parts;
end $$;

-- Both are stable, so that they judge the snapshot that their statement reads, and not one taken after a replay's commit.
create function signs_of_rewind(entry_ids text[]) returns text[] language plpgsql stable as $$
declare known jsonb := (select parts from database_identity);
begin
  return array_remove(array[
    -- A part that cannot be read now, or could not then, is not compared.
    case when (known || read_identity()) @> known then null else 'identity' end,
    case when (select count(*) from journal where id = any(entry_ids)) < cardinality(entry_ids) then 'journal' end
  ], null);
end $$;

create function require_caught_up(entry_ids text[], claiming_under text) returns boolean language plpgsql stable as $$ begin
  if claiming_under <> newest_migration() then
    raise exception 'This process is of an older release than the schema. Stop it, and start the new release';
  end if;
  -- A replay of the journal holds this lock alone.
  if not pg_try_advisory_xact_lock_shared(28001) then
    raise sqlstate 'VG002' using message = 'the journal is being replayed';
  end if;
  if cardinality(signs_of_rewind(entry_ids)) > 0 then
    raise sqlstate 'VG001' using message = 'the database may have gone back';
  end if;
  return true;
end $$;

create or replace function refuse_transition() returns trigger language plpgsql as $$ begin
  -- A replay writes what has happened already, several steps at a time.
  if current_setting('vigia.replaying', true) = 'on' then return new; end if;
  raise check_violation using message = format('%s may not go from %s to %s', tg_table_name, old.state, new.state);
end $$;
`;

const unrecordedCalls = `
alter table calls add column is_unrecorded boolean not null default false;
create index calls_unrecorded on calls (kind) where is_unrecorded;
comment on column calls.is_unrecorded is 'It may have been made, and acted on, in a time of which there is no record.';

create function has_unrecorded_sale(payment uuid) returns boolean language sql stable as
  $$select exists (select from calls where subject = payment::text and kind = 'sale' and is_unrecorded and state <> 'replaced')$$;

drop trigger confirmed_only_while_open on payments;
create trigger confirmed_only_while_open before update on payments for each row
  when (new.state = 'confirmed' and old.state <> 'confirmed'
    and (old.state not in ('authorizing', 'ambiguous') or new.confirmed_at >= new.resolve_by)
    and not has_unrecorded_sale(old.id))
  execute function refuse_transition();
alter table payments drop constraint confirmed_in_time,
  add constraint confirmed_has_time check (state <> 'confirmed' or confirmed_at is not null) not valid;

-- An order that is put back has no facts until PIED shows it again.
alter table orders drop constraint queued_is_known,
  add constraint queued_has_time check (state <> 'queued' or due_since is not null) not valid;
`;

const ordersInDoubt = `
drop function doubt_new_order cascade;
insert into orders (code, first_seen_at)
select subject, min(at) from forgotten_calls where kind = 'insert' group by subject on conflict do nothing;

insert into calls (subject, kind, state, sent_at)
select subject, 'insert', 'closed', max(at) from forgotten_calls join orders on code = subject
where kind = 'insert' and orders.state not in ('delivered', 'dismissed') group by subject
on conflict (subject, kind, part, number) do update set sent_at = coalesce(calls.sent_at, excluded.sent_at);

create temporary table asked on commit drop as
select code, state from orders
where doubted_at is not null and (state in ('queued', 'rejected') or state = 'captured' and unsent = 'recent')
  -- One that still waits for the poll gets its call when that ends.
  and (doubt_polled or not exists (select from rewinds where polled_at is null));

insert into calls (subject, kind, state) select code, 'insert', 'closed' from asked on conflict do nothing;
update calls set state = 'asking', due_at = now(), ended_at = now(), questions = 0, misses = 0
where kind = 'insert' and state <> 'replaced' and subject in (select code from asked);
update orders set state = 'ambiguous', baseline = null, fetch_at = null, revision = revision + 1, version = version + 1
where code in (select code from asked);
insert into history (entity, subject, at, from_state, to_state, cause)
select 'order', code, now(), state, 'ambiguous', 'database-rewound' from asked;

update calls set is_unrecorded = true, ended_at = greatest(ended_at, doubted_at) from orders
where kind = 'insert' and code = subject and calls.state <> 'replaced'
  and doubted_at is not null and orders.state in ('ambiguous', 'escalated');

alter table orders drop column doubted_at, drop column doubt_polled, drop column doubt_sent;
`;

const paymentsInDoubt = `
update calls set is_unrecorded = true where kind = 'sale' and state <> 'replaced' and subject in (
  select id::text from payments where doubt = 'open' or asks_first and state in ('pending', 'authorizing'));

update calls set is_unrecorded = true, state = 'asking', due_at = now(), ended_at = coalesce(ended_at, now()),
  watch_until = now() + interval '2 days'
where kind = 'sale' and state <> 'replaced' and subject in (
  select id::text from payments where rewound and state in ('escalated', 'declined', 'cancelled'));

update calls set is_unrecorded = true from refunds
where kind = 'void' and subject = payment_id::text and part = refunds.number and may_repeat;

-- What a rewind had marked and nothing had yet taken in, the first process finds as a rewind again.
update database_identity set parts = parts || '{"table": 0}'
where exists (select from payments where rewound) or exists (select from rewinds where not announced);

alter table payments drop column rewound, drop column doubt, drop column asks_first;
alter table refunds drop column may_repeat;
alter table rewinds drop column announced, add column is_covered boolean not null default false;
comment on table rewinds is 'Each time that the database lost something, or may have.';
comment on column rewinds.is_covered is 'The journal had all of the gap.';
`;

// Each becomes a payment in doubt. Its key is not known, and no request can have one with a tab in it.
const forgottenSales = `
update cases set kind = 'payment-escalated',
  details = details - 'isCharged' || jsonb_build_object('deadline', opened_at, 'inDoubt', true)
where kind = 'sale-forgotten';
update outbox set topic = 'payment-escalated' where topic = 'sale-forgotten' and due_at is not null;

delete from forgotten_sales where due_at is null or payment_id in (select id from payments);
insert into payments (id, idempotency_key, content_hash, purchase_id, request_id, amount_cents, installments,
  customer_name, items, state, reason, accepted_at, resolve_by, open_case)
select payment_id, chr(9) || payment_id, '', purchase_id, request_id, amount_cents, 1, '—', '[]',
  case when finding is distinct from 'no-charge'
    and 1 = row_number() over (partition by purchase_id order by finding is not distinct from 'no-charge', sent_at)
    and not exists (select from payments where purchase_id = forgotten_sales.purchase_id collate "C"
      and state not in ('declined', 'cancelled', 'refunding', 'refunded'))
    then 'escalated' else 'cancelled' end,
  'database-rewound', sent_at, noticed_at,
  (select kind from cases where kind = 'payment-escalated' and subject = payment_id::text and status = 'open')
from forgotten_sales order by sent_at;

insert into calls (subject, kind, state, due_at, sent_at, ended_at, watch_until, is_unrecorded)
select payment_id, 'sale', 'asking', now(), sent_at, noticed_at, now() + interval '2 days', true from forgotten_sales;
insert into history (entity, subject, at, to_state, cause, request_id)
select 'payment', id, now(), state, reason, request_id from payments where id in (select payment_id from forgotten_sales);

drop table forgotten_sales, forgotten_calls;
`;

export const journal = [table, checks, unrecordedCalls, ordersInDoubt, paymentsInDoubt, forgottenSales].join(
  '',
);
