export const retryAfter = `
alter table payments add column retry_after timestamptz;
comment on column payments.retry_after is 'When the card may be tried again, if its denial named a wait.';
`;
