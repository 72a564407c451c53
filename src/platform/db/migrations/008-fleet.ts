export const fleet = `
create table processes (
  id uuid primary key,
  roles text[] not null,
  release text not null,
  host text not null,
  started_at timestamptz not null default now(),
  seen_at timestamptz not null,
  stopped boolean not null default false,
  last_job_at timestamptz,
  redis_problem text,
  clock_skew_ms bigint not null,
  dropped_log_lines bigint not null
);
comment on table processes is 'Each process writes its own row from a timer. started_at and seen_at are by the clock of Postgres.';
comment on column processes.redis_problem is 'Why it cannot write to Redis.';
comment on column processes.clock_skew_ms is 'How far its wall clock is ahead of that of Postgres.';

create table channels (name text primary key, paused_until timestamptz not null);
comment on table channels is 'An outbox channel that has asked for a pause, or whose one message at a time is out.';

create index outbox_sent on outbox (sent_at) where sent_at is not null;

create table required_migrations (name text primary key);
comment on table required_migrations is 'A migration that older releases cannot run under names itself here. Their migrate then refuses.';
`;
