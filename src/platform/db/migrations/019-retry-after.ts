const denials = `
alter table payments add column retry_after timestamptz;
comment on column payments.retry_after is 'When the card may be tried again, if its denial named a wait.';
`;

const fileCharges = `
-- Release 0.2.0 did not record who ended a charge. Where no operator marked anything, the acquirer did.
update payments set file_charges = (
  select json_agg(case when charge->>'refundedAt' is null then charge else charge || '{"isShownBack": true}' end order by place)
  from jsonb_array_elements(file_charges::jsonb) with ordinality as charges (charge, place))
where file_charges is not null
  and not exists (select from history where entity = 'payment' and subject = payments.id::text and cause = 'mark-refunded');

-- The review opens the case of a charge in doubt.
update payments set review_at = now() where file_charges is not null and doubt = 'open';
`;

export const retryAfter = [denials, fileCharges].join('');
