export const payments = `
create table stock (
  sku text collate "C" primary key,
  on_hand integer not null check (on_hand >= 0),
  reserved integer not null default 0 check (reserved >= 0)
);

create table payments (
  id uuid primary key,
  seq bigint generated always as identity unique,
  idempotency_key text collate "C" not null unique,
  content_hash text not null,
  purchase_id text collate "C" not null,
  request_id text collate "C" not null unique,
  amount_cents bigint not null check (amount_cents > 0),
  installments integer not null,
  customer_name text not null,
  items json not null,
  reserved json,
  card json,
  state text not null check (state in ('pending', 'authorizing', 'ambiguous', 'escalated',
    'confirmed', 'declined', 'cancelled', 'refunding', 'refunded')),
  reason text,
  accepted_at timestamptz not null,
  resolve_by timestamptz not null,
  due_at timestamptz,
  review_at timestamptz,
  concern text,
  attempts integer not null default 0,
  attempt_id text,
  sent_at timestamptz,
  call_ended_at timestamptz,
  asks integer not null default 0,
  misses integer not null default 0,
  watch_until timestamptz,
  never_confirm boolean not null default false,
  has_sale boolean not null default false,
  ambiguous_at timestamptz,
  settled_by text check (settled_by in ('inquiry', 'operator', 'deadline')),
  confirmed_at timestamptz,
  refunding_at timestamptz,
  constraint card_only_until_sent check ((state = 'pending') = (card is not null)),
  constraint reserved_only_while_open check (reserved is null or state in ('pending', 'authorizing', 'ambiguous')),
  constraint open_is_followed_up check (state not in ('pending', 'authorizing', 'ambiguous', 'escalated') or due_at is not null),
  constraint open_has_deadline check (state not in ('pending', 'authorizing', 'ambiguous') or review_at is not null),
  constraint confirmed_in_time check (state <> 'confirmed' or (confirmed_at is not null and confirmed_at < resolve_by))
);
create unique index one_live_payment on payments (purchase_id)
  where state in ('pending', 'authorizing', 'ambiguous', 'escalated', 'confirmed');
create index payments_by_purchase on payments (purchase_id);
create index payments_by_state on payments (state, seq);
create index payments_due on payments (due_at) where due_at is not null;
create index payments_to_review on payments (review_at) where review_at is not null;
create index payments_with_sales on payments (sent_at) where has_sale or state in ('confirmed', 'escalated');
create index payments_once_ambiguous on payments (ambiguous_at) include (settled_by) where ambiguous_at is not null;

create table sales (
  payment_id uuid not null references payments,
  id text collate "C" not null,
  tid text collate "C",
  amount_cents bigint not null,
  status text not null check (status in ('unfinished', 'denied', 'held', 'charged', 'voided')),
  was_charged boolean not null,
  kept boolean not null,
  refund_cause text check (refund_cause in ('late-charge', 'second-sale', 'not-captured', 'acquirer-cancelling', 'operator')),
  found_at timestamptz,
  refund_by timestamptz,
  refunded_at timestamptz,
  voids integer not null,
  void_due_at timestamptz,
  next_void_at timestamptz,
  last_answer text,
  primary key (payment_id, id),
  constraint kept_is_not_refunded check (not kept or refund_cause is null),
  constraint refund_has_term check ((refund_cause is null) = (refund_by is null) and (refund_by is null) = (found_at is null)),
  constraint void_only_to_refund check (void_due_at is null or (refund_cause is not null and refunded_at is null))
);
create unique index one_kept_sale on sales (payment_id) where kept;
create index sales_by_tid on sales (ltrim(upper(tid), '0'));
create index sales_to_void on sales (void_due_at) where void_due_at is not null;
create index sales_given_back on sales (found_at) where found_at is not null;
`;
