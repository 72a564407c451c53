const payments = `
alter table payments
  add column customer_tax_id text,
  add column customer_email text,
  add column metadata json,
  add column decline_code text,
  add column recheck_until timestamptz,
  add column file_charges json;
create index payments_with_file_charges on payments (id) where file_charges is not null;
create index payments_to_recheck on payments (id) where recheck_until is not null;
comment on column payments.decline_code is 'What the acquirer said of trying again.';
comment on column payments.recheck_until is 'Until then, questions also ask about the kept sale, which may have been reversed.';
comment on column payments.file_charges is 'Charges that a statement shows, and no query does.';

update payments set review_at = now(), file_charges = (
  select json_build_array(json_build_object('tid', null, 'amountCents', divergences.amount_cents, 'foundAt', revealed_at,
    'cause', case kind when 'duplicate-charge' then 'second-sale' else 'late-charge' end, 'refundedAt', null))
  from divergences where payment_id = payments.id and kind in ('charged-not-confirmed', 'duplicate-charge')
  order by id desc limit 1)
where id in (select payment_id from divergences) and revealed_at is not null and state not in ('pending', 'authorizing', 'ambiguous');

alter table sales
  add column nsu text,
  add column authorization_code text,
  add column voided_cents bigint not null default 0,
  add column charged_back_cents bigint not null default 0,
  add column undisputed_cents bigint not null default 0;
create index sales_by_id on sales (id);
comment on column sales.voided_cents is 'The most that the acquirer has shown given back while the sale stood.';
comment on column sales.undisputed_cents is 'Chargebacks that a statement has shown undone. A query may go on listing them.';

-- A sale that the acquirer has voided by itself passes through "refunding" in one write.
drop trigger charge_ends_only_in_refund on payments;
create trigger charge_ends_only_in_refund before update on payments for each row
  when (old.state = 'confirmed' and new.state not in ('confirmed', 'refunding') and (new.state <> 'refunded' or new.refunding_at is null)
    or old.state = 'refunded' and new.state <> 'refunded')
  execute function refuse_transition();

create table sale_notices (
  sale_id text collate "C" primary key,
  received_at timestamptz not null,
  due_at timestamptz not null,
  attempts integer not null default 0
);
comment on table sale_notices is 'Sales that the acquirer says have changed, until their payment has been told to ask.';
`;

const refunds = `
alter table refunds
  add column is_partial boolean not null default false,
  add column key text collate "C",
  add column asked_cents bigint,
  add column reason text,
  add column may_repeat boolean not null default false,
  add column answer text check (answer in ('done', 'not-sent', 'refused', 'tomorrow', 'final', 'unclear')),
  add column help text check (help in ('refused', 'unproven', 'may-repeat', 'disputed')),
  add column proof text check (proof in ('query', 'answer', 'statement', 'operator')),
  add column dropped_at timestamptz,
  drop constraint refunds_cause_check,
  add check (cause in
    ('late-charge', 'second-sale', 'not-captured', 'acquirer-cancelling', 'wrong-amount', 'operator', 'shop', 'acquirer'));
drop index one_open_refund;
create unique index one_whole_refund on refunds (payment_id, sale_id) where not is_partial;
create unique index one_refund_per_key on refunds (payment_id, key) where key is not null;
create index open_partial_refunds on refunds (payment_id) where is_partial and refunded_at is null and dropped_at is null;
comment on column refunds.is_partial is 'Its void names an amount, so a repeat would give back more.';
comment on column refunds.key is 'The Idempotency-Key of its request.';
comment on column refunds.asked_cents is 'The amount in that request. Null means all that was left.';
comment on column refunds.may_repeat is 'It was asked for after a rewind, and may repeat one that was forgotten.';
comment on column refunds.answer is 'What its last void came to.';
comment on column refunds.help is 'Why it waits for a person. No void is sent meanwhile.';
comment on column refunds.proof is 'What showed that the money went back.';
comment on column refunds.refunded_at is 'When that was shown.';
comment on column refunds.dropped_at is 'When an operator gave it up.';

-- The first release knows only whole voids, and would make one of any refund that it saw.
drop trigger copy_to_sale on refunds;
create trigger copy_to_sale after insert or update on refunds for each row
  when (pg_trigger_depth() = 0 and not new.is_partial) execute function copy_refund_to_sale();

create or replace function copy_refund_from_sale() returns trigger language plpgsql as $$ begin
  -- These columns do not say when a void ended, only that it has by next_void_at.
  insert into refunds (payment_id, number, sale_id, amount_cents, cause, found_at, refund_by, refunded_at,
    due_at, attempts, call_ended_at, next_void_at, last_answer)
  select new.payment_id, coalesce(max(number) filter (where sale_id = new.id and not is_partial), max(number) + 1, 1), new.id,
    new.amount_cents - coalesce(sum(amount_cents) filter (where sale_id = new.id and is_partial and dropped_at is null), 0),
    new.refund_cause, new.found_at, new.refund_by, new.refunded_at,
    new.void_due_at, new.voids, new.next_void_at, new.next_void_at, new.last_answer
  from refunds where payment_id = new.payment_id
  on conflict (payment_id, number) do update set refunded_at = excluded.refunded_at, due_at = excluded.due_at,
    attempts = excluded.attempts, call_ended_at = excluded.call_ended_at, next_void_at = excluded.next_void_at,
    last_answer = excluded.last_answer;
  return null;
end $$;
`;

export const checkout = [payments, refunds].join('');
