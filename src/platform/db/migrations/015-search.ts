// Letters that have no accent to drop, and that lower() leaves alone in a database whose locale is C.
const CAPITALS = 'ÆÐÞŒΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩАБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ';
const [UNPLAIN, PLAIN] = [`ØøŁłĐđς${CAPITALS}`, `oollddσ${CAPITALS.toLowerCase()}`];

export const search = String.raw`
-- 'Agro-Pecuária  J.R. Ltda' gives 'agro-pecuaria j-r- ltda': no case, no accents, and a hyphen for any punctuation.
create function search_form(given text) returns text language plpgsql stable strict as $$
declare
  form text collate "C" := given;
begin
  if form ~ '[^ -~]' then
    form := regexp_replace(form, '[\s\u00a0\u2000-\u200a\u202f\u3000]', ' ', 'g');
    form := case when getdatabaseencoding() = 'UTF8'
      then translate(regexp_replace(normalize(form, nfd), '[\u0300-\u036f]', '', 'g'), '${UNPLAIN}', '${PLAIN}')
      else regexp_replace(form, '[^ -~]', '', 'g') end;
  end if;
  return regexp_replace(lower(form), '[^a-z0-9 \u00c0-\u1fff\u3040-\ud7ff]+', '-', 'g');
end $$;

-- Each word from each of its parts on: 'J.R.Oliveira' gives jroliveira, roliveira and oliveira. A code is also
-- kept backwards after a '<', so that its end is found as the start of a word is.
create function search_terms(codes text[], words text) returns tsvector language plpgsql stable as $$
declare
  terms text[] := '{}';
  word text;
begin
  foreach word in array codes loop
    terms := terms || ('<' || left(reverse(translate(search_form(word), '- ', '')), 60));
  end loop;
  foreach word in array string_to_array(search_form(left(concat_ws(' ', array_to_string(codes, ' '), words), 2000)), ' ') loop
    while word <> '' and cardinality(terms) < 150 loop
      terms := terms || left(replace(word, '-', ''), 60);
      word := substr(word, nullif(strpos(word, '-'), 0) + 1);
    end loop;
  end loop;
  return array_to_tsvector(array_remove(terms, ''));
end $$;

-- The terms, each after the number of its row's block: '3/oliveira'. An index on these can give the newest
-- matches without listing the older ones. The cost keeps the planner from calling this for every row.
create function search_keys(seq bigint, terms tsvector) returns tsvector language plpgsql immutable strict cost 10000 as $$
declare
  block text := (seq / 16384)::text || '/';
begin
  return array_to_tsvector(string_to_array(block || array_to_string(tsvector_to_array(terms), ' ' || block), ' '));
end $$;

create function order_search_terms(code text, facts json) returns tsvector language plpgsql stable as $$
declare
  content jsonb := facts #> '{content,claims,0,value}';
begin
  return search_terms(array[code], concat_ws(' ',
    content #>> '{customer,name}', content #>> '{customer,tradeName}', content #>> '{customer,taxId}',
    content #>> '{installer,name}', content #>> '{installer,tradeName}', content #>> '{installer,taxId}', content ->> 'name'));
end $$;

alter table order_terms add column revision integer not null default 0;
comment on column order_terms.revision is 'Counts the writes of releases after the first, whose terms need nothing added.';
insert into order_terms (seq, terms, revision) select seq, order_search_terms(code, facts), 1 from orders
on conflict (seq) do update set terms = order_terms.terms || excluded.terms, revision = 1;

-- The first release writes only whole words.
create function complete_order_terms() returns trigger language plpgsql as $$ begin
  update order_terms set terms = terms || order_search_terms(code, facts), revision = order_terms.revision + 1
  from orders where order_terms.seq = new.seq and orders.seq = new.seq;
  return null;
end $$;
create trigger complete_new_terms after insert on order_terms for each row
  when (new.revision = 0) execute function complete_order_terms();
create trigger complete_added_terms after update on order_terms for each row
  when (new.revision = old.revision and new.terms = old.terms || new.terms) execute function complete_order_terms();

-- A table of their own, so that the several updates of each payment do not touch the index.
create table payment_terms (
  seq bigint primary key,
  terms tsvector not null
);
comment on table payment_terms is 'Triggers derive these from the payment. A name that is changed there is gone from here.';

create function derive_payment_terms() returns trigger language plpgsql as $$ begin
  if tg_op = 'DELETE' then delete from payment_terms where seq = old.seq;
  else
    insert into payment_terms
    values (new.seq, search_terms(array[new.purchase_id, new.request_id], concat_ws(' ', new.customer_name, new.customer_tax_id)))
    on conflict (seq) do update set terms = excluded.terms;
  end if;
  return null;
end $$;
create trigger derive_terms after insert or delete on payments for each row execute function derive_payment_terms();
create trigger derive_changed_terms after update of purchase_id, request_id, customer_name, customer_tax_id on payments for each row
  execute function derive_payment_terms();
insert into payment_terms
select seq, search_terms(array[purchase_id, request_id], concat_ws(' ', customer_name, customer_tax_id)) from payments order by seq;

-- A search reads the index once for each block, and would read a pending list as often.
create index order_terms_by_block on order_terms using gin (search_keys(seq, terms)) with (fastupdate = off);
create index payment_terms_by_block on payment_terms using gin (search_keys(seq, terms)) with (fastupdate = off);
create index orders_by_block_and_time on orders ((seq / 16384), first_seen_at) include (seq);
create index payments_by_block_and_time on payments ((seq / 16384), accepted_at) include (seq);
analyze order_terms, payment_terms;
`;
