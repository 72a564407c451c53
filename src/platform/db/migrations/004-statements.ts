export const statements = `
create table statements (
  id bigint generated always as identity primary key,
  sha256 text not null unique,
  name text not null,
  format text not null check (format in ('cielo03', 'portal')),
  applied_at timestamptz not null,
  applied_by text,
  covers text[] not null,
  sales integer not null,
  matched integer not null,
  foreign_sales integer not null,
  divergences integer not null
);

-- Days are ISO dates in business time.
create table covered_days (
  day text primary key,
  covered_at timestamptz not null
);

create table expected_statements (
  day text primary key,
  arrived boolean not null default false,
  attempts integer not null default 0,
  last_error text
);

create table statement_sales (
  payment_id uuid not null,
  tid text collate "C" not null,
  primary key (payment_id, tid)
);

create table divergences (
  id bigint generated always as identity primary key,
  kind text not null check (kind in ('charged-not-confirmed', 'duplicate-charge', 'confirmed-not-charged',
    'amount-mismatch', 'reversed-at-acquirer', 'unknown-request')),
  request_id text collate "C" not null,
  payment_id uuid,
  sales integer not null,
  amount_cents bigint not null,
  found_at timestamptz not null,
  unique (request_id, kind, sales)
);
create index divergences_by_time on divergences (found_at);

alter table payments add column revealed_at timestamptz;
`;
