export const forgottenSales = `
create table forgotten_sales (
  payment_id uuid primary key,
  request_id text not null,
  purchase_id text not null,
  amount_cents bigint not null,
  sent_at timestamptz not null,
  noticed_at timestamptz not null,
  finding text check (finding in ('unknown', 'charge', 'no-charge')),
  due_at timestamptz(3)
);
create index forgotten_sales_by_purchase on forgotten_sales (purchase_id);
comment on table forgotten_sales is 'Sales that Redis remembered, of payments that a rewind took away and the shop has not repeated.';
comment on column forgotten_sales.finding is 'What the acquirer has shown. It is unknown once the wait for that has run out.';
comment on column forgotten_sales.due_at is 'When to ask the acquirer next. In whole milliseconds, since a worker compares it with what it read.';

insert into forgotten_sales (payment_id, request_id, purchase_id, amount_cents, sent_at, noticed_at, due_at)
select distinct on (subject) subject::uuid, request_id, purchase_id, amount_cents, at, now(), now() from forgotten_calls
where case when kind = 'sale' then not exists (select from payments where id = subject::uuid) end
order by subject, at desc;
`;
