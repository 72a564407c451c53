export const unpaidErasure = `
alter table orders drop constraint erased_is_never_sent, add constraint erased_is_never_sent
  check (erased_at is null or state in ('captured', 'delivered', 'dismissed')) not valid;

drop index orders_to_erase;
create index orders_to_erase on orders (first_seen_at)
  where (erased_at is null or kept_party is not null) and (state in ('delivered', 'dismissed') or state = 'captured' and not paid);

-- This case now follows from its order's state.
with waiting as (
  update orders set revision = revision + 1, version = version + 1, state = 'captured', unsent = 'recent', open_case = kind
  from cases
  where kind = 'order-paid-after-erasure' and status = 'open' and code = subject collate "C" and state = 'dismissed' and paid
  returning code, opened_at)
insert into history (entity, subject, at, from_state, to_state, cause)
select 'order', code, opened_at, 'dismissed', 'captured', 'paid-after-erasure' from waiting;
`;
