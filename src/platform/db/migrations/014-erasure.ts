export const erasure = `
alter table orders add column erased_at timestamptz;
comment on column orders.erased_at is 'When its personal data was erased. It takes none from PIED again.';
alter table orders add constraint erased_is_never_sent
  check (erased_at is null or state in ('delivered', 'dismissed')) not valid;
create index orders_to_erase on orders (first_seen_at) where erased_at is null and state in ('delivered', 'dismissed');

alter table payments add column erased_at timestamptz;
comment on column payments.erased_at is 'When its personal data was erased.';
create index payments_to_erase on payments (accepted_at)
  where erased_at is null and state in ('confirmed', 'declined', 'cancelled', 'refunded');

alter table inbox add column order_code text collate "C";
comment on column inbox.order_code is 'The order that it was merged into. The first release noted none.';
create index inbox_by_order on inbox (order_code) where order_code is not null;

create table erasures (
  id uuid primary key,
  at timestamptz not null,
  operator text not null,
  orders text[] not null,
  payments text[] not null,
  events integer not null
);
comment on table erasures is 'What each request to erase a person reached. It does not say who the person was.';
`;
