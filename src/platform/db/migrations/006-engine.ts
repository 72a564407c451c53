// The release before this one keeps running while this is deployed. It knows `dispatch_control`, and the
// refund columns of `sales`, so a view and triggers keep both working and in step.

const breakers = `
alter table dispatch_control rename to breakers;
alter table breakers
  drop column singleton,
  add column name text not null default 'inserts',
  add column slowed boolean not null default false,
  add column failing_since timestamptz,
  add column failed_at timestamptz,
  add column missed boolean not null default false,
  add column worked_at timestamptz;
alter table breakers alter column name drop default, add primary key (name);
update breakers set slowed = unanswered >= 3;
insert into breakers (name) values ('sales'), ('voids'), ('fetches');
create view dispatch_control as select held, unanswered, paused_until from breakers where name = 'inserts';

create table pied_turn (
  singleton boolean primary key default true check (singleton),
  turn bigint not null default 0,
  taken_until timestamptz
);
insert into pied_turn default values;
`;

const versions = `
alter table orders
  add column revision integer not null default 1,
  add column version integer not null default 1,
  add column rounds integer not null default 0;
alter table payments
  add column revision integer not null default 1,
  add column version integer not null default 1;

create function count_order_write() returns trigger language plpgsql as $$ begin
  new.revision := old.revision + 1;
  if (new.state, new.paid, new.total_cents, new.due_since) is distinct from (old.state, old.paid, old.total_cents, old.due_since) then
    new.version := old.version + 1;
  end if;
  return new;
end $$;
create trigger count_write before update on orders for each row
  when (new.revision = old.revision) execute function count_order_write();

create function count_payment_write() returns trigger language plpgsql as $$ begin
  new.revision := old.revision + 1;
  if new.state <> old.state then new.version := old.version + 1; end if;
  return new;
end $$;
create trigger count_write before update on payments for each row
  when (new.revision = old.revision) execute function count_payment_write();

create function count_sale_write() returns trigger language plpgsql as $$ begin
  -- A payment's revision covers its sales. This transaction may have counted it already.
  update payments set revision = revision + 1 where id = new.payment_id and xmin <> pg_current_xact_id()::xid;
  return null;
end $$;
create trigger count_write after insert or update on sales for each row execute function count_sale_write();
`;

const costlyTransitions = `
create function refuse_transition() returns trigger language plpgsql as $$ begin
  raise check_violation using message = format('%s may not go from %s to %s', tg_table_name, old.state, new.state);
end $$;

create trigger sent_only_from_queue before update on orders for each row
  when (new.state = 'sending' and old.state <> 'queued' and (old.state <> 'sending' or new.request_id <> old.request_id))
  execute function refuse_transition();
create trigger delivered_is_final before update on orders for each row
  when (old.state = 'delivered' and old.delivered_by <> 'operator' and new.state <> 'delivered')
  execute function refuse_transition();

create trigger charged_only_from_pending before update on payments for each row
  when (new.state = 'authorizing' and old.state <> 'pending' and (old.state <> 'authorizing' or new.attempt_id <> old.attempt_id))
  execute function refuse_transition();
create trigger pending_only_if_never_sent before update on payments for each row
  when (new.state = 'pending' and old.state not in ('pending', 'authorizing'))
  execute function refuse_transition();
create trigger confirmed_only_while_open before update on payments for each row
  when (new.state = 'confirmed' and old.state not in ('authorizing', 'ambiguous', 'confirmed'))
  execute function refuse_transition();
create trigger charge_ends_only_in_refund before update on payments for each row
  when (old.state = 'confirmed' and new.state not in ('confirmed', 'refunding') or old.state = 'refunded' and new.state <> 'refunded')
  execute function refuse_transition();
`;

const refunds = `
create table refunds (
  payment_id uuid not null,
  number integer not null,
  sale_id text collate "C" not null,
  amount_cents bigint not null,
  cause text not null check (cause in
    ('late-charge', 'second-sale', 'not-captured', 'acquirer-cancelling', 'wrong-amount', 'operator')),
  found_at timestamptz not null,
  refund_by timestamptz not null,
  refunded_at timestamptz,
  due_at timestamptz,
  attempts integer not null default 0,
  attempt_id text,
  sent_at timestamptz,
  call_ended_at timestamptz,
  asks integer not null default 0,
  misses integer not null default 0,
  next_void_at timestamptz,
  last_answer text,
  primary key (payment_id, number),
  foreign key (payment_id, sale_id) references sales,
  constraint done_has_no_work check (refunded_at is null or due_at is null)
);
create unique index one_open_refund on refunds (payment_id, sale_id) where refunded_at is null;
create index refunds_due on refunds (due_at) where due_at is not null;
create index refunds_by_time on refunds (found_at);

insert into refunds (payment_id, number, sale_id, amount_cents, cause, found_at, refund_by, refunded_at,
  due_at, attempts, call_ended_at, next_void_at, last_answer)
select payment_id, row_number() over (partition by payment_id order by found_at, id), id, amount_cents, refund_cause,
  found_at, refund_by, refunded_at, void_due_at, voids, next_void_at, next_void_at, last_answer
from sales where found_at is not null;

alter table sales drop constraint sales_refund_cause_check, alter column voids set default 0;

create function copy_refund_to_sale() returns trigger language plpgsql as $$ begin
  update sales set refund_cause = new.cause, found_at = new.found_at, refund_by = new.refund_by,
    refunded_at = new.refunded_at, voids = new.attempts, next_void_at = new.next_void_at, last_answer = new.last_answer,
    -- While a void is out, due_at is the end of its lease, and no other void is due.
    void_due_at = case when new.sent_at is null or new.call_ended_at is not null then new.due_at end
  where payment_id = new.payment_id and id = new.sale_id;
  return null;
end $$;
create trigger copy_to_sale after insert or update on refunds for each row
  when (pg_trigger_depth() = 0) execute function copy_refund_to_sale();

create function copy_refund_from_sale() returns trigger language plpgsql as $$ begin
  -- These columns do not say when a void ended, only that it has by next_void_at.
  insert into refunds (payment_id, number, sale_id, amount_cents, cause, found_at, refund_by, refunded_at,
    due_at, attempts, call_ended_at, next_void_at, last_answer)
  select new.payment_id, coalesce(max(number) filter (where sale_id = new.id), max(number) + 1, 1), new.id,
    new.amount_cents, new.refund_cause, new.found_at, new.refund_by, new.refunded_at,
    new.void_due_at, new.voids, new.next_void_at, new.next_void_at, new.last_answer
  from refunds where payment_id = new.payment_id
  on conflict (payment_id, number) do update set refunded_at = excluded.refunded_at, due_at = excluded.due_at,
    attempts = excluded.attempts, call_ended_at = excluded.call_ended_at, next_void_at = excluded.next_void_at,
    last_answer = excluded.last_answer;
  return null;
end $$;
create trigger copy_new_refund after insert on sales for each row
  when (new.refund_cause is not null) execute function copy_refund_from_sale();
create trigger copy_changed_refund after update on sales for each row
  when (pg_trigger_depth() = 0 and new.refund_cause is not null
    and (new.refund_cause, new.refunded_at, new.voids, new.void_due_at, new.next_void_at, new.last_answer)
      is distinct from (old.refund_cause, old.refunded_at, old.voids, old.void_due_at, old.next_void_at, old.last_answer))
  execute function copy_refund_from_sale();
`;

// A format's name belongs to the acquirer's adapter.
const statements = 'alter table statements drop constraint statements_format_check;';

const comments = `
comment on view dispatch_control is 'For the first release only: the breaker of inserts, under its old name.';
comment on column breakers.held is 'An operator has stopped these calls.';
comment on column breakers.unanswered is 'Calls in a row that got no answer.';
comment on column breakers.slowed is 'Calls go one at a time, as probes.';
comment on column breakers.failing_since is 'When the first of the unanswered calls ended.';
comment on column breakers.failed_at is 'When the last of the unanswered calls ended.';
comment on column breakers.missed is 'One of the unanswered calls never left, or asking did not find it.';
comment on column breakers.worked_at is 'When asking last showed that one of the unanswered calls had worked.';
comment on column pied_turn.taken_until is 'Set while a call to PIED is out: when to give up on its worker.';

comment on column inbox.received_at is 'When the webhook arrived, or when the request to PIED began.';
comment on column polls.since is 'The poll reads the orders changed since then.';
comment on column polls.due_at is 'When to read the next page, or to give up on its reader.';
comment on column polls.stale is 'Orders listed that the date filter should have left out.';

comment on column orders.revision is 'Counts every write. A write applies only to the revision that was read.';
comment on column orders.version is 'Counts the changes that matter to an operator. An action names the one that it saw.';
comment on column orders.facts is 'All that PIED has shown. Null for an order marked as entered before PIED showed it.';
comment on column orders.due_since is 'When the gate let the order through.';
comment on column orders.due_at is 'When to send the order, to give up on its sender, or to ask about it.';
comment on column orders.attempts is 'Tries in a row that did not reach the ERP.';
comment on column orders.rounds is 'Inserts in a row that got no clear answer and were then proven absent.';
comment on column orders.review_at is 'When to tell a person, if the order has not moved on by then.';
comment on column orders.concern is 'The kind of case that the present state has opened.';
comment on column orders.baseline is 'The order as the ERP got it, to which later changes are compared.';
comment on column orders.marked_from is 'The state that undoing the mark of an operator goes back to.';
comment on column orders.recovered_at is 'When a poll, and no webhook before it, showed the order paid.';
comment on column orders.unsent is 'Set while the order is paid, and neither delivered nor dismissed.';

comment on column payments.revision is 'Counts every write, to its sales and refunds too. A write applies only to the revision that was read.';
comment on column payments.version is 'Counts the changes that matter to an operator. An action names the one that it saw.';
comment on column payments.request_id is 'One for life: the only call that is ever repeated under it is one that never left.';
comment on column payments.reserved is 'The items whose stock is tracked, for as long as they are reserved.';
comment on column payments.due_at is 'When to make the sale, to give up on the worker that is making it, or to ask about it.';
comment on column payments.review_at is 'When time alone next changes something: the warning, the deadline, the term of a refund.';
comment on column payments.concern is 'The kind of case that the present state has opened.';
comment on column payments.never_confirm is 'The acquirer has said that it will void the sale by itself.';
comment on column payments.settled_by is 'What ended its time as ambiguous.';
comment on column payments.revealed_at is 'When a statement showed a charge that no query has shown yet.';
comment on column sales.id is 'The id that the acquirer gave it.';
comment on column sales.kept is 'The one sale that pays for a confirmed purchase.';
comment on column sales.refund_cause is 'For the first release only, like the seven columns after it: a copy of the row in refunds.';
comment on column refunds.number is 'Counts the refunds of one payment, from 1.';
comment on column refunds.found_at is 'When the charge was found to need a refund.';
comment on column refunds.refunded_at is 'When a query showed that the sale no longer stands.';
comment on column refunds.due_at is 'When to void the sale, or to give up on the worker that is voiding it.';
comment on column refunds.next_void_at is 'Only a question put from then on can make another void due.';

comment on column statements.applied_by is 'Null for the daily fetch.';
comment on column expected_statements.day is 'The day on which a file is due. It holds the sales of the day before.';
comment on column divergences.sales is 'For a duplicate, how many sales: one more is a new divergence. Otherwise 1.';
`;

export const engine = [breakers, versions, costlyTransitions, refunds, statements, comments].join('');
