export const polls = `
create table duties (
  name text primary key,
  due_at timestamptz
);

create table polls (
  id bigint generated always as identity primary key,
  purpose text not null check (purpose in ('poll', 'backfill')),
  reason text not null,
  in_silence boolean not null,
  since timestamptz not null,
  started_at timestamptz not null,
  finished_at timestamptz,
  due_at timestamptz,
  page integer not null default 1,
  pass integer not null default 1,
  total integer,
  seen integer not null default 0,
  stale integer not null default 0,
  calls integer not null default 0,
  cost_ms integer not null default 0,
  failures integer not null default 0,
  last_error text,
  constraint running_has_work check ((finished_at is null) = (due_at is not null))
);
create unique index one_running_poll on polls (purpose) where finished_at is null;

create table poll_items (
  poll_id bigint not null references polls on delete cascade,
  key text collate "C" not null,
  changed_at timestamptz,
  primary key (poll_id, key)
);

create table watchdog (
  singleton boolean primary key default true check (singleton),
  watching_since timestamptz not null,
  last_run_at timestamptz not null
);

create table silences (
  since timestamptz primary key,
  noticed_at timestamptz not null,
  ended_at timestamptz,
  closed boolean not null default false,
  check (ended_at is not null or not closed)
);
create unique index one_open_silence on silences (closed) where not closed;

alter table orders add column recovered_at timestamptz;
create index orders_recovered on orders (recovered_at) where recovered_at is not null;
`;
