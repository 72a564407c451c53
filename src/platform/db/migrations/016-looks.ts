export const looks = `
alter table polls add column filter text not null default 'wide'
  check (filter in ('wide', 'narrow', 'proven', 'widened'));
comment on column polls.filter is 'Whether the date filter has a day of margin. A narrow one is proven, or else widened.';

alter table poll_items add column fingerprint text, add column changed_after timestamptz, add column changed_by timestamptz;
comment on column poll_items.changed_after is 'Set where only a difference from the poll before shows the change, which then lies between this and changed_by.';

alter table silences add column only_orders boolean not null default false;
comment on column silences.only_orders is 'Other webhooks still came, and those about orders did not.';
`;
