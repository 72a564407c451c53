const deliveries = `
alter table orders add column earlier_delivery json,
  drop constraint orders_unsent_check,
  add constraint orders_unsent_check check (unsent in ('recent', 'backlog', 'missing'));
comment on column orders.earlier_delivery is 'The delivery that a resend or a mark set aside, and that may yet stand.';

update orders set unsent = 'missing', revision = revision + 1 where missing_since is not null;

-- Release 0.2.0 left a missing order that was marked as entered looking like any delivered one.
update orders set
  earlier_delivery = json_build_object('at', floor(extract(epoch from delivered_at) * 1000), 'by', delivered_by, 'erpId', erp_id),
  delivered_by = 'operator', marked_from = 'delivered', erp_id = null, revision = revision + 1
where delivered_by <> 'operator' and missing_since is null and code in (
  select subject from history as mark
  where entity = 'order' and operator is not null and cause = 'mark-entered' and from_state = 'delivered'
    and not exists (select from history where entity = 'order' and subject = mark.subject and id > mark.id));
`;

const unreadableEvents = `
alter table inbox add column first_event_id uuid;
comment on column inbox.first_event_id is 'For an unreadable event: an earlier one about the same order, whose case stands for both.';
`;

export const orderStanding = [deliveries, unreadableEvents].join('');
