// Each insert, sale and void becomes a row of its own. Only the last call of each record was kept until now.

const table = `
create domain message as jsonb;
comment on domain message is 'A code with parameters, which is worded when it is shown, or else a string that is shown as it is.';

create table calls (
  subject text collate "C" not null,
  kind text not null check (kind in ('insert', 'sale', 'void')),
  part integer not null default 0,
  number integer not null default 1,
  state text not null check (state in ('due', 'out', 'asking', 'closed', 'replaced')),
  due_at timestamptz,
  tries integer not null default 0,
  rounds integer not null default 0,
  id text,
  system text,
  sent_at timestamptz,
  ended_at timestamptz,
  outcome text check (outcome in ('unknown', 'never-left', 'turned-away', 'inserted', 'already-there', 'rejected',
    'sale', 'refused', 'done', 'tomorrow', 'final')),
  answer message,
  is_counted boolean not null default false,
  questions integer not null default 0,
  misses integer not null default 0,
  verdict text check (verdict in ('found', 'absent')),
  verdict_at timestamptz,
  watch_until timestamptz,
  recheck_until timestamptz,
  repeat_at timestamptz,
  constraint out_has_lease check (state <> 'out' or num_nulls(id, sent_at, due_at) = 0),
  constraint asking_has_start check (state <> 'asking' or ended_at is not null),
  constraint closed_has_no_work check (state not in ('closed', 'replaced') or due_at is null)
);
comment on column calls.subject is 'The code of the order, or the id of the payment.';
comment on column calls.part is 'For a void, the number of its refund. Otherwise 0.';
comment on column calls.number is 'Counts the calls of one subject, kind and part, from 1.';
comment on column calls.state is 'While due, this call waits to be made, or another in its place if it was made already. That one replaces it.';
comment on column calls.due_at is 'When to make the call, when its lease ends, or when to ask next. Null while it waits for something else.';
comment on column calls.tries is 'Tries in a row that came to nothing before any call left.';
comment on column calls.rounds is 'Calls in a row that got no clear answer and were then proven absent.';
comment on column calls.id is 'Given when it is claimed. It is the request id of an insert.';
comment on column calls.system is 'The ERP or the acquirer that it went to.';
comment on column calls.ended_at is 'By when it had surely ended. The waits of its inquiry count from here.';
comment on column calls.answer is 'What came back. It may quote the other system.';
comment on column calls.is_counted is 'Its breaker has taken in its outcome.';
comment on column calls.misses is 'Questions that were answered "not found".';
comment on column calls.verdict is 'Whether the other system has shown its effect, or it was proven to have had none.';
comment on column calls.watch_until is 'Of a sale: it is asked about until then, in case a charge turns up.';
comment on column calls.recheck_until is 'Of a sale: until then, questions also ask whether the kept charge was reversed.';
comment on column calls.repeat_at is 'Of a void: only a question put from then on can make another due.';
`;

const inserts = `
insert into calls (subject, kind, state, due_at, tries, rounds, id, sent_at, ended_at, outcome, answer, questions, misses, verdict, verdict_at)
select code, 'insert', call_state,
  case when is_looked_for then doubt_due_at else coalesce(due_at, read_back_due_at) end,
  attempts, rounds, request_id, sent_at,
  case when read_back_due_at is not null then delivered_at when is_looked_for then doubted_at else call_ended_at end,
  case when delivered_by = 'insert' then 'inserted' when request_id is not null and call_ended_at is not null then 'unknown' end,
  case when request_id is not null and state not in ('captured', 'queued') then to_jsonb(last_answer) end,
  asks, misses, case when read_back_at is not null then 'found' end, read_back_at
from orders,
  lateral (select doubt_due_at is not null and state in ('captured', 'queued', 'rejected') as is_looked_for) as doubt,
  lateral (select case
    when is_looked_for or state in ('ambiguous', 'escalated') or read_back_due_at is not null then 'asking'
    when state = 'queued' then 'due' when state = 'sending' then 'out' else 'closed' end as call_state) as call
where call_state <> 'closed' or request_id is not null or read_back_at is not null;

alter table orders add column problem message;
comment on column orders.problem is 'Why the last try to fetch, look up or prepare it failed. The next insert clears it.';
update orders set problem = to_jsonb(last_answer), revision = revision + 1
where last_answer is not null and (request_id is null or state in ('captured', 'queued'));
`;

const sales = `
insert into calls (subject, kind, number, state, due_at, id, sent_at, ended_at, outcome, questions, misses, verdict, watch_until, recheck_until)
select id, 'sale', greatest(attempts, 1),
  case when state = 'pending' then 'due' when state = 'authorizing' then 'out' when due_at is not null then 'asking' else 'closed' end,
  due_at, case when attempts > 0 or state = 'authorizing' then coalesce(attempt_id, request_id) end,
  case when state = 'authorizing' then coalesce(sent_at, accepted_at) else sent_at end,
  case when due_at is null or state in ('pending', 'authorizing') then call_ended_at else coalesce(call_ended_at, accepted_at) end,
  case when attempts = 0 then null when ambiguous_at is not null then 'unknown' when has_sale then 'sale' end,
  asks, misses, case when has_sale then 'found' end, watch_until, recheck_until
from payments;
`;

const voids = `
insert into calls (subject, kind, part, number, state, due_at, id, sent_at, ended_at, outcome, answer, questions, misses, repeat_at)
select payment_id, 'void', number, greatest(attempts, 1), call_state,
  case when call_state = 'asking' then coalesce((select due_at from payments where id = payment_id), now())
    when call_state <> 'closed' then coalesce(due_at, now()) end,
  case when attempts > 0 or call_state = 'out' then coalesce(attempt_id, payment_id || '-' || number) end,
  sent_at, call_ended_at,
  case answer when 'not-sent' then 'never-left' when 'unclear' then 'unknown' else answer end,
  to_jsonb(last_answer), asks, misses, next_void_at
from refunds, lateral (select case
  when refunded_at is not null or dropped_at is not null then 'closed'
  when sent_at is not null and call_ended_at is null then 'out'
  when due_at is not null then 'due' when call_ended_at is not null then 'asking' else 'closed' end as call_state) as call
where call_state <> 'closed' or attempts > 0;
`;

const indexes = `
alter table calls add primary key (subject, kind, part, number);
create unique index one_open_call on calls (subject, kind, part) where state in ('due', 'out', 'asking');
create index calls_due on calls (kind, state, due_at) where state in ('due', 'out', 'asking');
create index calls_by_time on calls (kind, sent_at) where sent_at is not null;
`;

const columns = `
drop trigger sent_only_from_queue on orders;
drop trigger charged_only_from_pending on payments;
alter table orders
  drop column due_at, drop column attempts, drop column rounds, drop column request_id, drop column sent_at,
  drop column call_ended_at, drop column asks, drop column misses, drop column last_answer,
  drop column read_back_due_at, drop column read_back_at, drop column doubt_due_at,
  add constraint missing_follows_delivery check (state = 'delivered' or missing_since is null);
alter table payments
  drop column due_at, drop column attempts, drop column attempt_id, drop column sent_at, drop column call_ended_at,
  drop column asks, drop column misses, drop column watch_until, drop column recheck_until, drop column has_sale;
alter table refunds
  drop column due_at, drop column attempts, drop column attempt_id, drop column sent_at, drop column call_ended_at,
  drop column asks, drop column misses, drop column next_void_at, drop column answer, drop column last_answer;
`;

const guards = `
create trigger sent_only_from_queue before update on orders for each row
  when (new.state = 'sending' and old.state not in ('queued', 'sending')) execute function refuse_transition();
create trigger charged_only_from_pending before update on payments for each row
  when (new.state = 'authorizing' and old.state not in ('pending', 'authorizing')) execute function refuse_transition();
create trigger made_only_once before update on calls for each row
  when (old.id <> new.id or new.state = 'out' and old.state not in ('due', 'out')) execute function refuse_transition();

create function require_open_call() returns trigger language plpgsql as $$
declare key text;
begin
  if tg_table_name = 'orders' then key := new.code; else key := new.id; end if;
  if not exists (select from calls where subject = key and part = 0 and state in ('due', 'out', 'asking')) then
    raise check_violation using message = 'unsettled_has_call: a record that is not settled must have an open call';
  end if;
  return null;
end $$;
create trigger unsettled_has_call after update on orders for each row
  when (new.state <> old.state and new.state in ('queued', 'sending', 'ambiguous', 'escalated'))
  execute function require_open_call();
create trigger unsettled_has_call after update on payments for each row
  when (new.state <> old.state and new.state in ('pending', 'authorizing', 'ambiguous', 'escalated'))
  execute function require_open_call();
`;

export const calls = [table, inserts, sales, voids, indexes, columns, guards].join('');
