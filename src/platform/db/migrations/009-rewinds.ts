const signs = `
create table attempts (
  id text collate "C" primary key,
  seq bigint generated always as identity
);
comment on table attempts is 'The latest claims of unsafe calls. Redis has their ids too, and one that only Redis has is a sign.';

create function read_identity() returns jsonb language plpgsql as $$
declare
  parts jsonb := jsonb_build_object('table', to_regclass('attempts')::oid,
    'database', (select oid from pg_database where datname = current_database()));
begin
  -- A host may forbid either function.
  begin
    parts := parts || jsonb_build_object('cluster', (pg_control_system()).system_identifier::text);
  exception when others then null;
  end;
  -- The control file shows a promotion only after the next checkpoint. The log's name shows it at once.
  begin
    parts := parts || jsonb_build_object('timeline', left(pg_walfile_name(pg_current_wal_insert_lsn()), 8));
  exception when others then null;
  end;
  return parts;
end $$;

create table database_identity (
  singleton boolean primary key default true check (singleton),
  parts jsonb not null,
  seen_at timestamptz not null default now()
);
comment on column database_identity.parts is 'What read_identity() last gave. A restore or a promotion changes one of them.';
comment on column database_identity.seen_at is 'When a process last found no sign. In a copy, that is when the copy is from.';
-- The first process adds the database, so that one which has never run can serve as a template.
insert into database_identity (parts) values (read_identity() - 'database');

create function signs_of_rewind(attempt_ids text[]) returns text[] language plpgsql as $$
declare
  known jsonb := (select parts from database_identity);
begin
  return array_remove(array[
    -- A part that cannot be read now, or could not then, is not compared.
    case when (known || read_identity()) @> known then null else 'identity' end,
    case when (select count(*) from attempts where id = any(attempt_ids)) < cardinality(attempt_ids) then 'calls' end
  ], null);
end $$;

create function require_no_rewind(attempt_ids text[]) returns boolean language plpgsql as $$ begin
  if cardinality(signs_of_rewind(attempt_ids)) > 0 then
    raise sqlstate 'VG001' using message = 'the database may have gone back';
  end if;
  return true;
end $$;
`;

const rewinds = `
create table rewinds (
  id integer generated always as identity primary key,
  signs text[] not null,
  declared_by text,
  copy_from timestamptz,
  noticed_at timestamptz not null,
  announced boolean not null default false,
  polled_at timestamptz
);
comment on table rewinds is 'Each time that the database went back, or may have.';
comment on column rewinds.announced is 'Its case has been opened.';
comment on column rewinds.polled_at is 'When a poll that began after the noticing ended. Set once all that it read is merged.';

create table forgotten_calls (
  attempt_id text collate "C" primary key,
  kind text not null check (kind in ('insert', 'sale', 'void')),
  subject text collate "C" not null,
  at timestamptz not null,
  request_id text,
  purchase_id text,
  amount_cents bigint
);
create index forgotten_calls_by_subject on forgotten_calls (subject);
comment on table forgotten_calls is 'Calls that Redis remembered, and the copy did not.';
comment on column forgotten_calls.subject is 'The code of the order, or the id of the payment.';
`;

const orders = `
alter table orders
  add column doubted_at timestamptz,
  add column doubt_polled boolean not null default false,
  add column doubt_sent boolean not null default false,
  add column doubt_due_at timestamptz;
create index orders_in_doubt on orders (doubt_polled) where doubted_at is not null and state not in ('delivered', 'dismissed');
create index orders_doubt_due on orders (doubt_due_at) where doubt_due_at is not null;
comment on column orders.doubted_at is 'When a rewind was noticed in whose gap the order may have been sent or dismissed.';
comment on column orders.doubt_polled is 'It no longer waits for the poll that follows that rewind.';
comment on column orders.doubt_sent is 'Redis remembered its insert, so nothing that PIED shows frees it.';
comment on column orders.doubt_due_at is 'When to look for it in the ERP because of that doubt.';

create function doubt_new_order() returns trigger language plpgsql as $$ begin
  select max(noticed_at), coalesce(bool_or(was_sent), false) into new.doubted_at, new.doubt_sent
  from rewinds, lateral (select exists (select from forgotten_calls where subject = new.code) as was_sent) as calls
  where was_sent or polled_at is null and (new.order_created_at between noticed_at and new.first_seen_at) is not true;
  return new;
end $$;
create trigger doubt_new_order before insert on orders for each row execute function doubt_new_order();
`;

const payments = `
alter table payments
  add column rewound boolean not null default false,
  add column doubt text check (doubt in ('open', 'settled')),
  add column asks_first boolean not null default false,
  drop constraint confirmed_in_time,
  add constraint confirmed_in_time
    check (state <> 'confirmed' or (confirmed_at is not null and (confirmed_at < resolve_by or doubt is not null))) not valid;
create index payments_in_doubt on payments (seq) where doubt = 'open' or rewound;
comment on column payments.rewound is 'It was unfinished in a copy to which the database went back. Its next change takes that in.';
comment on column payments.doubt is 'While open, it may have been confirmed in the gap of a rewind, and only a person has its charge voided.';
comment on column payments.asks_first is 'It may repeat a payment that the database has forgotten, so a query precedes its sale.';

drop trigger confirmed_only_while_open on payments;
create trigger confirmed_only_while_open before update on payments for each row
  when (new.state = 'confirmed' and old.state not in ('authorizing', 'ambiguous', 'confirmed')
    and old.doubt is distinct from 'open' and (old.state <> 'pending' or new.doubt is null))
  execute function refuse_transition();
`;

export const rewindCare = [signs, rewinds, orders, payments].join('');
