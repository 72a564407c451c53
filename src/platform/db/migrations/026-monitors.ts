export const monitors = `
alter table breakers add column trouble jsonb;
alter table scheduled_tasks add column problem message;
create table stall_signs (key text primary key, lasted_ms bigint not null, seen_at timestamptz not null);
comment on column breakers.trouble is 'Why a person must be told, from the call that showed it until the next answer.';
comment on column scheduled_tasks.problem is 'Why its last run left work undone.';
comment on table stall_signs is 'What looks wrong with the fleet now. Each row goes when its sign does.';

-- Until now a breaker's trouble was kept only in its case.
update breakers set trouble = (
  select details - 'calls' || jsonb_build_object('at', opened_at) from cases
  where (status = 'open' or (closed_by is not null and closed_at > now() - interval '1 day' and details ->> 'overAt' is null))
    and breakers.name = case kind
      when 'erp-unreachable' then 'inserts'
      when 'lookup-untrusted' then 'lookups'
      when 'pied-unreachable' then 'fetches'
      when 'acquirer-unreachable' then case when subject like '% voids' then 'voids' else 'sales' end
    end
  order by id desc limit 1);

-- A release closes the case of its hold, and no notice of recovery is owed for that.
update cases set details = details || jsonb_build_object('overAt', closed_at)
where kind = 'payments-held' and closed_by is not null;

insert into scheduled_tasks (name, due_at)
select 'deadline', (details ->> 'since')::timestamptz from cases where kind = 'deadline-stuck' and status = 'open'
on conflict do nothing;
`;
