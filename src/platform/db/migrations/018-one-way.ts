// An upgrade goes one way. So what let older processes share the schema goes, and Postgres refuses their calls.

const records = `
create table if not exists later_migration (like kysely_migration);
insert into kysely_migration select * from later_migration;
drop table later_migration;

insert into required_migrations values ('018-one-way');
comment on table required_migrations is 'Makes the migrate command of release 0.2.0 refuse this schema.';
`;

// A worker of release 0.1.0 cleared the question that a partial refund or a recheck had planned.
const clearedQuestions = `
update payments set due_at = now()
where due_at is null
  and id in (select payment_id from refunds where is_partial and refunded_at is null and dropped_at is null
    union all select id from payments where recheck_until is not null)
  and not exists (select from refunds where payment_id = payments.id and due_at is not null);
drop index payments_to_recheck;
`;

const sharing = `
drop view dispatch_control;
drop function ask_for_read_back, complete_order_terms, copy_refund_to_sale, copy_refund_from_sale,
  count_order_write, count_payment_write, count_sale_write cascade;
drop function order_search_terms;
alter table order_terms drop column revision;
alter table sales
  drop column refund_cause, drop column found_at, drop column refund_by, drop column refunded_at,
  drop column voids, drop column void_due_at, drop column next_void_at, drop column last_answer;
`;

// The dropped columns also carried this rule.
const keptSales = `
create function refuse_refund_of_kept_sale() returns trigger language plpgsql as $$ begin
  if exists (select from sales join refunds on (refunds.payment_id, sale_id) = (sales.payment_id, id)
    where sales.payment_id = new.payment_id and kept and not is_partial) then
    raise check_violation using message = 'kept_is_not_refunded: a sale that pays for a purchase may not be refunded whole';
  end if;
  return null;
end $$;
create trigger kept_is_not_refunded after insert on refunds for each row
  when (not new.is_partial) execute function refuse_refund_of_kept_sale();
create trigger kept_is_not_refunded after update on sales for each row
  when (new.kept and not old.kept) execute function refuse_refund_of_kept_sale();
`;

const fence = `
create function refuse_old_process() returns trigger language plpgsql as $$ begin
  raise exception 'This process is of an older release than the schema. Stop it, and start the new release';
end $$;

create function newest_migration() returns text language sql stable
  as 'select max(name collate "C") from kysely_migration';

alter table attempts add column migration text;
comment on column attempts.migration is 'The newest migration that the claiming process knew. It must be the newest one applied.';
create trigger claimed_by_this_release before insert on attempts for each row
  when (new.migration is distinct from newest_migration()) execute function refuse_old_process();

-- Release 0.1.0 records no attempt, and knows no revision.
create trigger written_with_revision before update on orders for each row
  when (new.revision = old.revision) execute function refuse_old_process();
create trigger written_with_revision before update on payments for each row
  when (new.revision = old.revision and new.state <> old.state) execute function refuse_old_process();
`;

export const oneWay = [records, clearedQuestions, sharing, keptSales, fence].join('');
