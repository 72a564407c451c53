export const traces = `
alter table inbox add column traceparent text;
alter table orders add column traceparent text;
alter table payments add column traceparent text;
comment on column inbox.traceparent is 'The W3C trace context of its request, if it had one.';
comment on column orders.traceparent is 'The trace that its work joins: that of its last webhook before the call.';
comment on column payments.traceparent is 'The trace that its work joins: that of the request which made it.';
`;
