export const largeRecords = `
create index alerts_by_status on outbox (
  (case when channel ~ 'alert' then channel end), topic, (payload ->> 'status'), coalesce(sent_at, 'infinity'), id)
  where case when channel ~ 'alert' then channel end is not null;
create index alerts_by_subject on outbox (
  (case when channel ~ 'alert' and sent_at is null then channel end), topic, coalesce(payload ->> 'subject', ''), id)
  where case when channel ~ 'alert' and sent_at is null then channel end is not null;

alter table orders add column outline json;
comment on column orders.outline is 'For an order with many items: its facts with the items summed up, for lists. Null means that lists read the facts.';

alter table order_changes add column brief json;
comment on column order_changes.brief is 'What its case shows of this change and the earlier ones. Null means that it is worked out when read.';
`;
