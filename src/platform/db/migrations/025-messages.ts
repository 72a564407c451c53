// Changing a column's type would rewrite its table, and few rows have a value.
const asMessage = (table: string, column: string): string => `
alter table ${table} rename column ${column} to old_text;
alter table ${table} add column ${column} message;
update ${table} set ${column} = to_jsonb(old_text) where old_text is not null;
alter table ${table} drop column old_text;
`;

export const storedMessages = [
  asMessage('inbox', 'problem'),
  asMessage('outbox', 'last_error'),
  asMessage('polls', 'last_error'),
  asMessage('expected_statements', 'last_error'),
  asMessage('processes', 'redis_problem'),
  `
alter table inbox add constraint unreadable_has_problem check ((state = 'unreadable') = (problem is not null)) not valid;
comment on column processes.redis_problem is 'Why it cannot write to Redis.';
alter table history add column message message;
comment on column history.detail is 'The reason that an operator gave, or text that is shown as it is.';
`,
].join('');
