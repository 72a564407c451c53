const search = `
create index sales_by_nsu on sales (ltrim(upper(nsu collate "C"), '0')) where nsu is not null;
create index sales_by_authorization on sales (ltrim(upper(authorization_code collate "C"), '0')) where authorization_code is not null;

-- Each term costs a checkout one write to the index, so an e-mail address or a value is one term, whatever its words.
create function payment_search_terms(payment payments) returns tsvector language plpgsql stable as $$
declare terms text[] := '{}'; given text;
begin
  foreach given in array coalesce(payment.customer_email, '') || case when payment.metadata is not null then array(
    select value #>> '{}' from jsonb_path_query(payment.metadata::jsonb, 'strict $.** ? (@.type() == "string" || @.type() == "number")') as value) end
  loop
    if given <> '' then terms := terms || left(translate(search_form(given), '- ', ''), 60); end if;
  end loop;
  return array_to_tsvector(array_remove(terms, '')) ||
    search_terms(array[payment.purchase_id, payment.request_id], concat_ws(' ', payment.customer_name, payment.customer_tax_id));
end $$;

create or replace function derive_payment_terms() returns trigger language plpgsql as $$ begin
  if tg_op = 'DELETE' then delete from payment_terms where seq = old.seq;
  else insert into payment_terms values (new.seq, payment_search_terms(new)) on conflict (seq) do update set terms = excluded.terms;
  end if;
  return null;
end $$;
drop trigger derive_changed_terms on payments;
create trigger derive_changed_terms after update of purchase_id, request_id, customer_name, customer_tax_id, customer_email, metadata
  on payments for each row execute function derive_payment_terms();

create table outdated_terms (last_seq bigint not null);
comment on table outdated_terms is 'The terms of payments up to this one lack their e-mail address and metadata. With no row, none do.';
insert into outdated_terms select seq from payments where customer_email is not null or metadata is not null order by seq desc limit 1;

-- Newest first. Terms that an erasure writes meanwhile have another xmin, and are left as it wrote them.
create function renew_payment_terms(count integer) returns void language plpgsql as $$
declare last bigint;
begin
  update outdated_terms set last_seq = last_seq - count returning last_seq + count into last;
  if not found then return; end if;
  update payment_terms set terms = payment_search_terms(payments) from payments join payment_terms as seen using (seq)
  where payments.seq between last - count + 1 and last and seen.seq between last - count + 1 and last and payment_terms.seq = seen.seq
    and payment_terms.xmin = seen.xmin and (customer_email is not null or metadata is not null);
  delete from outdated_terms where last_seq <= 0;
end $$;
select renew_payment_terms(1000);
`;

// Release 0.2.0 gave a reversal's divergence the amount of the whole sale. The finding beside it has the reversal's own.
const reversals = `
with mended as (
  update findings set amount_cents = own.amount_cents from findings as own
  where findings.kind = 'reversed-at-acquirer' and own.kind in ('cancellation', 'chargeback') and own.amount_cents < findings.amount_cents
    and (own.upload_id, own.request_id) = (findings.upload_id, findings.request_id) and own.tid is not distinct from findings.tid
  returning findings.upload_id, findings.request_id, findings.amount_cents
), earliest as (
  select distinct on (request_id) request_id, amount_cents from mended join uploads on uploads.id = upload_id
  where not is_trial order by request_id, received_at
), listed as (
  update divergences set amount_cents = earliest.amount_cents from earliest
  where divergences.request_id = earliest.request_id collate "C" and kind = 'reversed-at-acquirer' and sales = 1
  returning payment_id, earliest.amount_cents
)
update cases set details = details || jsonb_build_object('amountCents', amount_cents) from listed
where subject = payment_id::text and kind = 'statement-divergence' and details -> 'kinds' = '["reversed-at-acquirer"]';
`;

// It also wrote "voided" where an operator's mark ended the refund.
const marks = `
update history set cause = 'marked' from refunds
where proof = 'operator' and subject = payment_id::text and to_state = 'refunded' and history.cause = 'voided'
  and not exists (select from refunds as later where later.payment_id = refunds.payment_id and later.refunded_at > refunds.refunded_at);
`;

export const paymentSearch = [search, reversals, marks].join('');
