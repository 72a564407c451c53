export const audit = `
-- What operators did before, and the history did not hold.
insert into history (entity, subject, at, to_state, cause, detail, operator)
select 'case', id::text, closed_at, 'done', 'close-case', nullif(close_reason, ''), closed_by from cases
where closed_by is not null
  and not exists (select from history where history.subject = cases.subject collate "C" and operator = closed_by
    and entity in ('dispatch', 'payments', 'event') and at = closed_at)
union all
select 'statement', name, applied_at, 'done', 'upload', null, applied_by from statements where applied_by is not null
order by 3;

create index history_by_operators on history (at, id) where operator is not null;
create index history_by_operator on history (operator, at, id) where operator is not null;
comment on column history.operator is 'The rows that name one are the audit.';

create index cases_by_kind on cases (kind, id);

create table presses (
  key text primary key,
  pressed_at timestamptz not null,
  notice jsonb,
  tickets text[] not null
);
comment on table presses is 'A press of a button in the console, kept for a while so that a double click gets the same answer.';
comment on column presses.notice is 'What came of it. Null while it is under way.';
comment on column presses.tickets is 'One for each request that was sent on to a page. The page uses it up to show the notice.';
`;
