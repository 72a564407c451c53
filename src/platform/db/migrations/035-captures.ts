export const captures = `
alter table payments
  add column capture_by timestamptz,
  add column capture_cents bigint,
  add column capture_key text,
  add column capturing_at timestamptz,
  add column captured_at timestamptz,
  drop constraint payments_state_check,
  add constraint payments_state_check check (state in (
    'pending', 'authorizing', 'ambiguous', 'escalated', 'authorized', 'capturing', 'confirmed', 'declined', 'cancelled', 'refunding', 'refunded')),
  drop constraint reserved_only_while_open,
  add constraint reserved_only_while_open
    check (reserved is null or state in ('pending', 'authorizing', 'ambiguous', 'authorized', 'capturing')) not valid,
  add constraint held_only_if_manual check (state not in ('authorized', 'capturing') or capture_by is not null) not valid,
  add constraint capturing_has_amount check (state <> 'capturing' or num_nulls(capture_cents, capturing_at) = 0) not valid,
  add constraint capture_within_amount check (capture_cents between 1 and amount_cents) not valid;
comment on column payments.capture_by is 'Until when its capture may be asked for. Null for a payment whose sale is captured at once.';
comment on column payments.capture_cents is 'How much its capture was asked to take.';
comment on column payments.capture_key is 'The Idempotency-Key of that request.';
comment on column payments.capturing_at is 'When that request came.';
comment on column payments.captured_at is 'Of one with a later capture: when its card was charged.';
comment on column sales.amount_cents is 'What it holds, or what it charged. A partial capture lowers it.';
comment on column sales.kept is 'The one sale that pays for the purchase, or that will once it is captured.';

create index payments_captured_later on payments (captured_at) where captured_at is not null;
drop index one_live_payment;
create unique index one_live_payment on payments (purchase_id)
  where state in ('pending', 'authorizing', 'ambiguous', 'escalated', 'authorized', 'capturing', 'confirmed');

alter table calls drop constraint calls_kind_check,
  add constraint calls_kind_check check (kind in ('insert', 'sale', 'capture', 'void'));
insert into breakers (name, held) select 'captures', held from breakers where name = 'sales';

drop trigger confirmed_only_while_open on payments;
create trigger confirmed_only_while_open before update on payments for each row
  when (new.state = 'confirmed' and old.state not in ('authorized', 'capturing', 'confirmed')
    and (old.state not in ('authorizing', 'ambiguous') or new.confirmed_at >= new.resolve_by) and not has_unrecorded_sale(old.id))
  execute function refuse_transition();
create trigger authorized_only_while_open before update on payments for each row
  when (new.state = 'authorized' and old.state not in ('authorizing', 'ambiguous', 'authorized')
    and not has_unrecorded_sale(old.id))
  execute function refuse_transition();
create trigger captured_only_once before update on payments for each row
  when (new.state = 'capturing' and (old.state not in ('authorized', 'capturing') or new.capturing_at >= new.capture_by)
    or old.capture_cents is not null and new.capture_cents is distinct from old.capture_cents)
  execute function refuse_transition();
drop trigger unsettled_has_call on payments;
create trigger unsettled_has_call after update on payments for each row
  when (new.state <> old.state and new.state in ('pending', 'authorizing', 'ambiguous', 'escalated', 'authorized', 'capturing'))
  execute function require_open_call();

create function require_capturing() returns trigger language plpgsql as $$ begin
  if not exists (select from payments where id = new.subject::uuid and state = 'capturing') then
    raise check_violation using message = 'sent_only_while_capturing: a capture may go only while its payment is capturing';
  end if;
  return null;
end $$;
create trigger sent_only_while_capturing after insert or update on calls for each row
  when (new.kind = 'capture' and new.state = 'out') execute function require_capturing();
`;
