const totals = `
alter table orders add column erp_difference json, add column accepted_total_cents bigint, add column delivered_total_cents bigint;
comment on column orders.erp_difference is 'Of an escalated order: the sale with another total, or the cancelled one, that the ERP holds under its code.';
comment on column orders.accepted_total_cents is 'A total that its items do not explain, and that an operator said to send.';
comment on column orders.delivered_total_cents is 'The total at its last delivery, which the read-back expects whatever PIED has said since.';
`;

const erasure = `
alter table orders add column kept_party text check (kept_party in ('customer', 'installer', 'former'));
comment on column orders.kept_party is 'Of an erased order, the party whose details stay: former if only an earlier party may be left, and null if nobody is.';
drop index orders_to_erase;
create index orders_to_erase on orders (first_seen_at)
  where (erased_at is null or kept_party is not null) and state in ('delivered', 'dismissed');
`;

// Release 0.1.0 did not note which order a webhook was about, so the silence of those about orders counts from now.
const silence = `
update watchdog set watching_since = now()
where exists (select from inbox where source = 'webhook') and not exists (select from inbox where order_code is not null);
`;

export const orderChecks = [totals, erasure, silence].join('');
