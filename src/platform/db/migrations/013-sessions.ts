export const sessions = `
create table sessions (
  token_hash text primary key,
  operator text not null,
  seal text not null,
  started_at timestamptz not null,
  used_at timestamptz not null
);
comment on table sessions is 'One row for each browser that is logged in. Only the browser has the token.';
comment on column sessions.seal is 'An HMAC, keyed by the token, of the password or the issuer that let the operator in.';
comment on column sessions.used_at is 'The last request that a person made. A page that refreshes itself does not count.';
`;
