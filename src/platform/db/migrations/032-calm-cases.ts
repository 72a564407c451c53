export const calmCases = `
alter table cases add column calm_since timestamptz, add column reminded_at timestamptz;
comment on column cases.calm_since is 'From when its monitor has seen no trouble. The case closes once that has lasted.';
comment on column cases.reminded_at is 'When it last alerted again for being still open.';

alter table breakers add column last_failure_at timestamptz, add column last_trouble_at timestamptz;
comment on column breakers.last_failure_at is 'When a call last failed. Unlike failed_at, it outlasts the next answer.';
comment on column breakers.last_trouble_at is 'When a failure last called for a case. It too outlasts the next answer.';
`;
