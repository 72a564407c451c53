export const uploads = `
create table uploads (
  id uuid primary key,
  name text not null,
  operator text,
  is_trial boolean not null,
  state text not null check (state in ('receiving', 'waiting', 'applying', 'done', 'failed')),
  received_at timestamptz not null,
  attempts integer not null default 0,
  statement_id bigint,
  result json,
  problem json
);
create index uploads_unfinished on uploads (received_at) where state in ('waiting', 'applying');
create index uploads_by_statement on uploads (statement_id);
comment on table uploads is 'Each time that a statement was given to Vigia, by whatever way.';
comment on column uploads.operator is 'Null for the daily fetch.';
comment on column uploads.state is 'Nothing has changed until it is applying. From then on it is finished, whoever dies.';
comment on column uploads.statement_id is 'The file that it applied, or that it repeats.';

create table upload_chunks (
  upload_id uuid not null references uploads on delete cascade,
  number integer not null,
  bytes bytea not null,
  primary key (upload_id, number)
);
alter table upload_chunks alter column bytes set storage external;
comment on table upload_chunks is 'A file on its way from web to a worker, as one gzip stream.';

create table findings (
  upload_id uuid not null references uploads on delete cascade,
  number integer not null,
  kind text not null,
  request_id text,
  payment_id uuid,
  tid text,
  amount_cents bigint not null,
  sales integer not null,
  detail text,
  is_done boolean not null default false,
  primary key (upload_id, number)
);
create index findings_to_apply on findings (upload_id, number) where not is_done;
comment on table findings is 'All that a file changes, or wants a person to see. It is worked out whole, and then applied in steps.';

alter table divergences
  add column tid text collate "C",
  drop constraint divergences_kind_check,
  add check (kind in ('charged-not-confirmed', 'duplicate-charge', 'confirmed-not-charged',
    'amount-mismatch', 'reversed-at-acquirer', 'unknown-request', 'other-tid'));
create index divergences_by_tid on divergences (tid) where tid is not null;
`;
