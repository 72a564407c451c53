export const connectorStore = `
create table connector_store (key text primary key, version bigint not null, value text not null);
comment on table connector_store is 'What a connector keeps, such as its tokens. These are secrets. Redis has a copy of each, and the higher version counts.';

create table connector_locks (name text primary key, holder uuid not null, held_until timestamptz not null);
comment on table connector_locks is 'The locks that connectors hold, each under the hash of its name. A living holder keeps moving held_until.';
`;
