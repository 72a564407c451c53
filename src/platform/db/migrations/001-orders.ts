export const orders = `
create table inbox (
  id uuid primary key,
  source text not null check (source in ('webhook', 'fetch', 'poll', 'backfill')),
  received_at timestamptz not null,
  body bytea not null,
  state text not null default 'pending' check (state in ('pending', 'done', 'unreadable')),
  problem text,
  check ((state = 'unreadable') = (problem is not null))
);
create index inbox_pending on inbox (received_at) where state = 'pending';
create index inbox_unreadable on inbox (id) where state = 'unreadable';
create index inbox_webhooks on inbox (received_at) where source = 'webhook';

create table orders (
  code text collate "C" primary key,
  seq bigint generated always as identity unique,
  state text not null default 'captured' check (state in
    ('captured', 'queued', 'sending', 'ambiguous', 'escalated', 'rejected', 'delivered', 'dismissed')),
  first_seen_at timestamptz not null,
  facts json,
  paid boolean not null default false,
  total_cents bigint,
  order_created_at timestamptz,
  enqueued_by_operator boolean not null default false,
  due_since timestamptz,
  due_at timestamptz,
  attempts integer not null default 0,
  fetch_at timestamptz,
  fetch_attempts integer not null default 0,
  review_at timestamptz,
  concern text,
  request_id text,
  sent_at timestamptz,
  sent_body text,
  call_ended_at timestamptz,
  asks integer not null default 0,
  misses integer not null default 0,
  last_answer text,
  baseline json,
  delivered_at timestamptz,
  delivered_by text check (delivered_by in ('insert', 'lookup', 'operator')),
  marked_from text,
  constraint delivered_has_time check ((state = 'delivered') = (delivered_at is not null)),
  constraint delivered_has_witness check ((state = 'delivered') = (delivered_by is not null)),
  constraint mark_can_be_undone check ((delivered_by is not distinct from 'operator') = (marked_from is not null)),
  constraint queued_is_known check (state <> 'queued' or (facts is not null and due_since is not null)),
  constraint call_is_followed_up check (state not in ('sending', 'ambiguous')
    or (request_id is not null and sent_at is not null and due_at is not null)),
  constraint inquiry_has_start check (state not in ('ambiguous', 'escalated') or call_ended_at is not null),
  constraint settled_has_no_work check (state not in ('captured', 'rejected', 'delivered', 'dismissed') or due_at is null)
);
create index orders_by_state on orders (state, seq);
create index orders_due on orders (due_at) where due_at is not null;
create index orders_to_fetch on orders (fetch_at) where fetch_at is not null;
create index orders_to_review on orders (review_at) where review_at is not null and concern is null;
create index orders_to_rescue on orders (order_created_at) where state = 'captured' and paid;
create index orders_as_controls on orders (sent_at) where delivered_by = 'insert';

-- lz4 makes the webhook's write several times cheaper, and not every build has it.
do $$ begin
  execute 'alter table inbox alter column body set compression lz4';
  execute 'alter table orders alter column facts set compression lz4';
  execute 'alter table orders alter column baseline set compression lz4';
  execute 'alter table orders alter column sent_body set compression lz4';
exception when feature_not_supported or syntax_error then null;
end $$;

create table dispatch_control (
  singleton boolean primary key default true check (singleton),
  held boolean not null default false,
  unanswered integer not null default 0,
  paused_until timestamptz
);
insert into dispatch_control default values;

create table pied_calls (
  id bigint generated always as identity primary key,
  purpose text not null check (purpose in ('fetch', 'poll', 'backfill')),
  at timestamptz not null,
  cost_ms integer not null,
  paused_until timestamptz
);

create table history (
  id bigint generated always as identity primary key,
  entity text not null,
  subject text collate "C" not null,
  at timestamptz not null,
  from_state text,
  to_state text not null,
  cause text not null,
  detail text,
  operator text,
  request_id text
);
create index history_by_subject on history (subject, id);

create table cases (
  id bigint generated always as identity primary key,
  kind text not null,
  subject text not null,
  status text not null default 'open' check (status in ('open', 'closed')),
  details jsonb not null,
  opened_at timestamptz not null,
  closed_at timestamptz,
  closed_by text,
  close_reason text,
  check ((status = 'closed') = (closed_at is not null))
);
create unique index one_open_case on cases (kind, subject) where status = 'open';
create index cases_by_status on cases (status, id);
create index cases_by_subject on cases (subject);

create table outbox (
  id bigint generated always as identity primary key,
  channel text not null,
  topic text not null,
  payload json not null,
  created_at timestamptz not null,
  due_at timestamptz,
  attempts integer not null default 0,
  last_error text,
  sent_at timestamptz,
  check ((due_at is null) = (sent_at is not null))
);
create index outbox_due on outbox (channel, due_at) where due_at is not null;
create index outbox_by_topic on outbox (channel, topic, sent_at);
`;
