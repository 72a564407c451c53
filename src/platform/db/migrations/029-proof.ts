const orders = `
alter table orders add column paid_at timestamptz;
comment on column orders.paid_at is 'When PIED first showed it paid. The proof counts it on that day.';
update orders set revision = revision + 1, paid_at = to_timestamp((facts #>> '{firstSeenPaid,at}')::float8 / 1000) where facts #>> '{firstSeenPaid,at}' is not null;
create index orders_by_payment on orders (paid_at) where paid_at is not null;

-- A proof's listing may run beside a backfill.
drop index one_running_poll;
create unique index one_running_poll on polls (purpose, (reason = 'proof')) where finished_at is null;

create table proof_checks (
  id bigint generated always as identity primary key,
  first_day text not null,
  last_day text not null,
  operator text,
  erp_list jsonb,
  started_at timestamptz not null,
  due_at timestamptz,
  finished_at timestamptz,
  stage text not null default 'listing' check (stage in ('listing', 'comparing')),
  poll_id bigint references polls on delete set null,
  unlisted text[],
  after_code text collate "C" not null default '',
  failures integer not null default 0,
  pied_problem message,
  erp_problem message,
  is_erp_given_up boolean not null default false,
  constraint running_check_has_work check ((finished_at is null) = (due_at is not null))
);
comment on table proof_checks is 'A fresh look at PIED and the ERP, for the orders paid in some days.';
comment on column proof_checks.operator is 'Null for the morning check.';
comment on column proof_checks.erp_list is 'An export from the ERP, by code, which takes the place of its lookup. It goes when the check ends.';
comment on column proof_checks.unlisted is 'The orders that PIED should have listed, and did not. Null if there was no complete listing.';
comment on column proof_checks.after_code is 'The orders up to this code are compared.';
comment on column proof_checks.failures is 'Lookups in a row that got no usable answer.';

create table proof_orders (
  code text collate "C" primary key,
  checked_at timestamptz not null,
  is_from_list boolean not null,
  place text not null check (place in ('inErp', 'dismissed', 'waiting', 'differing', 'backlog')),
  kind text check (kind in ('missing', 'duplicate', 'total', 'cancelled', 'not-sent', 'no-longer-paid')),
  lacks text check (lacks in ('delivery', 'erp-lookup', 'erp-totals', 'erp-answer')),
  pied_cents bigint,
  erp_cents bigint,
  copies integer,
  case_id bigint,
  case_facts text
);
comment on table proof_orders is 'What the last check found for each order.';
comment on column proof_orders.case_facts is 'The difference that its case is about. The same one opens no other case.';
`;

const payments = `
alter table sales add column charged_back_at timestamptz;
comment on column sales.charged_back_at is 'When Vigia first learned of a chargeback.';
update sales set charged_back_at = coalesce(
  (select min(at) from history where subject = sales.payment_id::text and cause = 'charged-back'),
  (select max(at) from history where subject = sales.payment_id::text), now())
where charged_back_cents > 0 or undisputed_cents > 0;
create index sales_charged_back on sales (charged_back_at) where charged_back_at is not null;
create index refunds_made on refunds (refunded_at) where refunded_at is not null;

alter table statements add column totals json;
comment on column statements.totals is 'Null for a file whose amounts were not kept. It proves nothing until it is given again.';

create table statement_lines (
  request_id text collate "C" not null,
  type text not null check (type in ('charge', 'refund', 'chargeback')),
  tid text collate "C" not null,
  day text,
  cents bigint,
  fee_cents bigint,
  is_from_export boolean not null default false
);
insert into statement_lines (request_id, type, tid)
select request_id, 'charge', tid from statement_sales join payments on id = payment_id;
drop table statement_sales;
create unique index one_line_each on statement_lines (request_id, type, tid, (case when type = 'charge' then '' else day end));
create index statement_lines_by_day on statement_lines (day) where day is not null;
comment on table statement_lines is 'What the statements show of the sales that Vigia made: each charge, and the reversals of each on each day.';
comment on column statement_lines.tid is 'Empty where the file gives none.';
comment on column statement_lines.day is 'Null for the charge of a known payment, which belongs to the day of that payment.';
comment on column statement_lines.cents is 'Below zero for a reversal that is undone. Null where no file has given an amount to go by.';
comment on column statement_lines.fee_cents is 'What the acquirer keeps. Below zero where it gives some back.';

alter table divergences drop constraint divergences_kind_check, add constraint divergences_kind_check check (kind in (
  'charged-not-confirmed', 'duplicate-charge', 'confirmed-not-charged', 'amount-mismatch', 'reversed-at-acquirer', 'unknown-request',
  'other-tid', 'refund-not-in-statement'));
alter table divergences add column cents bigint, add column changed_at timestamptz;
comment on column divergences.cents is 'What the proof last found it to come to.';
comment on column divergences.changed_at is 'When that last changed. Only a case opened since then explains it.';
comment on column divergences.sales is 'Tells divergences of one kind apart. For a duplicate, how many sales. For a refund or a reversal, which one.';

create table payment_days (
  day text primary key,
  changes integer not null default 0,
  due_at timestamptz,
  summed_changes integer not null default 0,
  sums jsonb,
  final_in text
);
comment on table payment_days is 'The sums of each day, kept because a month has too many payments to add up for a page.';
comment on column payment_days.changes is 'Counts what may have changed the day. The sums hold only if summed_changes is the same.';
comment on column payment_days.final_in is 'The time zone in which the day had ended when it was summed. Null if it had not.';
insert into payment_days (day, changes, due_at)
select to_char(day, 'YYYY-MM-DD'), 1, now()
from generate_series((select accepted_at::date - 1 from payments order by seq limit 1), now(), '1 day') as day;

create table unsettled_movements (
  id bigint generated always as identity primary key,
  day text not null,
  type text not null check (type in ('charge', 'refund', 'chargeback')),
  request_id text collate "C" not null,
  payment_id uuid,
  recorded_cents bigint not null,
  listed_cents bigint not null,
  kind text,
  sales integer,
  cents bigint
);
create index unsettled_by_day on unsettled_movements (day);
create index unsettled_by_request on unsettled_movements (request_id);
comment on table unsettled_movements is 'Stored with the sums of a day: each difference, and each reversal that awaits a statement.';
comment on column unsettled_movements.kind is 'With request_id and sales it names a divergence. Null for a reversal that is awaited.';
`;

export const proof = orders + payments;
