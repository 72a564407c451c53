const columns = `
alter table orders
  add column erp_id text,
  add column read_back_due_at timestamptz,
  add column read_back_at timestamptz,
  add column missing_since timestamptz,
  add column resends integer not null default 0,
  add column goes_as_is boolean not null default false,
  add constraint read_back_follows_delivery
    check (state = 'delivered' or num_nonnulls(read_back_due_at, read_back_at, missing_since) = 0);
create index orders_to_read_back on orders (read_back_due_at) where read_back_due_at is not null;
insert into breakers (name) values ('lookups');

comment on column orders.erp_id is 'The id that the ERP gave the order.';
comment on column orders.read_back_due_at is 'When to look for a delivered order in the ERP.';
comment on column orders.read_back_at is 'When a lookup showed the delivered order.';
comment on column orders.missing_since is 'When a person was told that the lookup does not show the delivered order.';
comment on column orders.resends is 'How often an operator has sent it again after a delivery.';
comment on column orders.goes_as_is is 'An operator enqueued it while it was known to be thin.';
`;

const transitions = `
drop trigger delivered_is_final on orders;
create trigger delivered_is_final before update on orders for each row
  when (old.state = 'delivered' and old.delivered_by <> 'operator' and new.state <> 'delivered'
    and old.missing_since is null and new.resends = old.resends)
  execute function refuse_transition();
`;

// The first release reads nothing back. What it delivers during the deploy is read back, and so is its
// last day, which also gives inquiries their controls.
const firstRelease = `
update orders set goes_as_is = true
where state = 'queued' and enqueued_by_operator and due_at is not null;

update orders set read_back_due_at = delivered_at, asks = 0, misses = 0 where code in (
  select code from orders
  where delivered_by <> 'operator' and delivered_at > (select max(delivered_at) from orders) - interval '1 day'
  order by delivered_at desc limit 500);

create function ask_for_read_back() returns trigger language plpgsql as $$ begin
  new.read_back_due_at := new.delivered_at;
  new.asks := 0;
  new.misses := 0;
  return new;
end $$;
-- Triggers fire in the order of their names, and count_write changes the revision.
create trigger ask_for_read_back before update on orders for each row
  when (new.revision = old.revision and new.delivered_by <> 'operator' and new.delivered_by is distinct from old.delivered_by)
  execute function ask_for_read_back();
`;

export const readBack = [columns, transitions, firstRelease].join('');
