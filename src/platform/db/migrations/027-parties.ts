const parties = `
create table order_parties (
  code text collate "C" not null,
  role text not null check (role in ('customer', 'installer')),
  name text,
  tax_id text collate "C",
  email text collate "C"
);
comment on table order_parties is 'Each party that an order has or once had, if it has a tax number or an e-mail address to be found by.';
comment on column order_parties.email is 'In lower case.';
`;

// A side that names no customer is that of the last side which named one, or else of the next, or else the order's.
const billedOn = (place: number): string => `
  jsonb_build_object('billed', coalesce(
    (select jsonb_build_object(
        'name', nullif(regexp_replace(customer, '(^|, )[0-9A-Z]*[0-9]$', ''), ''),
        'taxId', substring(customer from '(?:^|, )([0-9A-Z]*[0-9])$'))
      from cases as other,
        lateral (values (0, other.details #>> '{before,customer}'), (1, other.details #>> '{after,customer}')) as side (place, customer),
        lateral (select 2 * (other.id - cases.id) + place - ${place} as distance) as apart
      where other.subject = cases.subject and other.kind = cases.kind and customer <> ''
      order by distance > 0, abs(distance) limit 1),
    (select baseline::jsonb #> '{content,customer}' from orders where code = cases.subject collate "C")))`;

const changes = `
create table order_changes (
  id uuid primary key,
  code text collate "C" not null,
  before jsonb not null,
  after jsonb not null
);
comment on table order_changes is 'The old and new values of a change to a delivered order. Its case holds the id.';

insert into order_changes
select md5('change ' || id)::uuid, subject, (details -> 'before') || ${billedOn(0)}, (details -> 'after') || ${billedOn(1)}
from cases where kind = 'order-changed' and details -> 'before' is not null;
update cases set details = details - 'before' - 'after' || jsonb_build_object('changeIds', array[md5('change ' || id)::uuid])
where kind = 'order-changed' and details -> 'before' is not null;
create index order_changes_by_order on order_changes (code);
`;

// Release 0.1.0 did not note an event's order, and only an event may still show a former party. So each stored body is
// read once. One that is about no order, or that Postgres cannot read, loses its body.
const events = `
create function order_in_event(source text, body bytea) returns jsonb language plpgsql as $$
declare
  event jsonb;
begin
  event := replace(convert_from(btrim(body, '\\xefbbbf'), 'UTF8'), '\\u0000', '')::jsonb;
  if source = 'webhook' then
    event := case when event ->> 'event' in ('order.created', 'order.updated') then event -> 'data' end;
  end if;
  return jsonb_build_object('code', event -> 'code', 'invoice', event -> 'invoice', 'company', event -> 'company');
exception when data_exception or program_limit_exceeded then return null;
end $$;

create temporary table read_events on commit drop as
select id, order_code, order_in_event(source, body) as shown from inbox where state = 'done' and body <> '';
drop function order_in_event;

update read_events set order_code = code from orders where order_code is null and code = btrim(shown ->> 'code') collate "C";
update inbox set order_code = read.order_code, body = case when read.order_code is null then '' else body end
from read_events as read where read.id = inbox.id and inbox.order_code is null;
comment on column inbox.order_code is 'The order that it was merged into. An event that is done and has none keeps no body.';
`;

const storedParties = `
insert into order_parties
select distinct code, role, name, left(tax_id, 255), left(lower(email), 255) from (
  select code, role, party ->> 'name' as name, party ->> 'taxId' as tax_id, party ->> 'email' as email
  from orders, jsonb_path_query(jsonb_build_array(facts, baseline), 'strict $.** ? (exists(@.items))') as content,
    lateral (values ('customer', content -> 'customer'), ('installer', content -> 'installer')) as parties (role, party)
  union all
  select code, 'customer', side #>> '{billed,name}', side #>> '{billed,taxId}', side #>> '{billed,email}'
  from order_changes, lateral (values (before), (after)) as sides (side)
  union all
  select order_code, role, nullif(btrim(name), ''),
    (select case when digits ~ '^[0-9]+$' and length(digits) between size - 2 and size then lpad(digits, size, '0') else digits end
      from (values (14, party ->> 'cnpj'), (11, party ->> 'cpf')) as numbers (size, written),
        regexp_replace(upper(written), '[^0-9A-Z]', '', 'g') as digits
      where digits !~ '^(.?)\\1*$' order by size desc limit 1),
    nullif(btrim(email), '')
  from read_events, lateral (values
    ('customer', shown -> 'invoice', shown #>> '{invoice,razaoSocial}', shown #>> '{invoice,email}'),
    ('installer', shown -> 'company', shown #>> '{company,companyName}', shown #>> '{company,mainContact,email}')
  ) as parties (role, party, name, email)
  where order_code is not null
) as seen where tax_id is not null or email is not null;

create index order_parties_by_order on order_parties (code);
create index order_parties_by_tax_id on order_parties (tax_id) where tax_id is not null;
create index order_parties_by_email on order_parties (email) where email is not null;
create index payments_by_tax_id on payments (customer_tax_id collate "C") where customer_tax_id is not null;
create index payments_by_email on payments (lower(customer_email) collate "C") where customer_email is not null;
`;

// Earlier releases kept each alert in words. Nothing reads those once it is sent.
const sentAlerts = `
update outbox set payload = (payload::jsonb - 'lines')::json where channel <> 'shop' and sent_at is not null;
`;

export const personalData = [parties, changes, events, storedParties, sentAlerts].join('');
