-- Made from the migrations by `npm run docs`. Do not edit.

CREATE DOMAIN message AS jsonb;

COMMENT ON DOMAIN message IS 'A code with parameters, which is worded when it is shown, or else a string that is shown as it is.';

CREATE FUNCTION derive_payment_terms() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ begin
  if tg_op = 'DELETE' then delete from payment_terms where seq = old.seq;
  else insert into payment_terms values (new.seq, payment_search_terms(new)) on conflict (seq) do update set terms = excluded.terms;
  end if;
  return null;
end $$;

CREATE FUNCTION has_unrecorded_sale(payment uuid) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$select exists (select from calls where subject = payment::text and kind = 'sale' and is_unrecorded and state <> 'replaced')$$;

CREATE FUNCTION newest_migration() RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$ begin
  return (select max(name collate "C") from kysely_migration);
end $$;

CREATE TABLE payments (
    id uuid NOT NULL,
    seq bigint NOT NULL,
    idempotency_key text NOT NULL COLLATE pg_catalog."C",
    content_hash text NOT NULL,
    purchase_id text NOT NULL COLLATE pg_catalog."C",
    request_id text NOT NULL COLLATE pg_catalog."C",
    amount_cents bigint NOT NULL,
    installments integer NOT NULL,
    customer_name text NOT NULL,
    items json NOT NULL,
    reserved json,
    card json,
    state text NOT NULL,
    reason text,
    accepted_at timestamp with time zone NOT NULL,
    resolve_by timestamp with time zone NOT NULL,
    review_at timestamp with time zone,
    open_case text,
    never_confirm boolean DEFAULT false NOT NULL,
    ambiguous_at timestamp with time zone,
    settled_by text,
    confirmed_at timestamp with time zone,
    refunding_at timestamp with time zone,
    revealed_at timestamp with time zone,
    revision integer DEFAULT 1 NOT NULL,
    version integer DEFAULT 1 NOT NULL,
    customer_tax_id text,
    customer_email text,
    metadata json,
    decline_code text,
    file_charges json,
    erased_at timestamp with time zone,
    retry_after timestamp with time zone,
    journal_number integer DEFAULT 0 NOT NULL,
    capture_by timestamp with time zone,
    capture_cents bigint,
    capture_key text,
    capturing_at timestamp with time zone,
    captured_at timestamp with time zone,
    traceparent text,
    CONSTRAINT card_only_until_sent CHECK (((state = 'pending'::text) = (card IS NOT NULL))),
    CONSTRAINT open_has_deadline CHECK (((state <> ALL (ARRAY['pending'::text, 'authorizing'::text, 'ambiguous'::text])) OR (review_at IS NOT NULL))),
    CONSTRAINT payments_amount_cents_check CHECK ((amount_cents > 0)),
    CONSTRAINT payments_settled_by_check CHECK ((settled_by = ANY (ARRAY['inquiry'::text, 'operator'::text, 'deadline'::text]))),
    CONSTRAINT payments_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'authorizing'::text, 'ambiguous'::text, 'escalated'::text, 'authorized'::text, 'capturing'::text, 'confirmed'::text, 'declined'::text, 'cancelled'::text, 'refunding'::text, 'refunded'::text])))
);

COMMENT ON COLUMN payments.request_id IS 'One for life: the only call that is ever repeated under it is one that never left.';

COMMENT ON COLUMN payments.reserved IS 'The items whose stock is tracked, for as long as they are reserved.';

COMMENT ON COLUMN payments.review_at IS 'When time alone next changes something: the warning, the deadline, the term of a refund.';

COMMENT ON COLUMN payments.open_case IS 'The kind of case that the present state has opened.';

COMMENT ON COLUMN payments.never_confirm IS 'The acquirer has said that it will void the sale by itself.';

COMMENT ON COLUMN payments.settled_by IS 'What ended its time as ambiguous.';

COMMENT ON COLUMN payments.revealed_at IS 'When a statement showed a charge that no query has shown yet.';

COMMENT ON COLUMN payments.revision IS 'Counts every write, to its sales and refunds too. A write applies only to the revision that was read.';

COMMENT ON COLUMN payments.version IS 'Counts the changes that matter to an operator. An action names the one that it saw.';

COMMENT ON COLUMN payments.decline_code IS 'What the acquirer said of trying again.';

COMMENT ON COLUMN payments.file_charges IS 'Charges that a statement shows, and no query does.';

COMMENT ON COLUMN payments.erased_at IS 'When its personal data was erased.';

COMMENT ON COLUMN payments.retry_after IS 'When the card may be tried again, if its denial named a wait.';

COMMENT ON COLUMN payments.journal_number IS 'Counts its entries in the journal. An entry with no higher number is not put back.';

COMMENT ON COLUMN payments.capture_by IS 'Until when its capture may be asked for. Null for a payment whose sale is captured at once.';

COMMENT ON COLUMN payments.capture_cents IS 'How much its capture was asked to take.';

COMMENT ON COLUMN payments.capture_key IS 'The Idempotency-Key of that request.';

COMMENT ON COLUMN payments.capturing_at IS 'When that request came.';

COMMENT ON COLUMN payments.captured_at IS 'Of one with a later capture: when its card was charged.';

COMMENT ON COLUMN payments.traceparent IS 'The trace that its work joins: that of the request which made it.';

CREATE FUNCTION payment_search_terms(payment payments) RETURNS tsvector
    LANGUAGE plpgsql STABLE
    AS $_$
declare terms text[] := '{}'; given text;
begin
  foreach given in array coalesce(payment.customer_email, '') || case when payment.metadata is not null then array(
    select value #>> '{}' from jsonb_path_query(payment.metadata::jsonb, 'strict $.** ? (@.type() == "string" || @.type() == "number")') as value) end
  loop
    if given <> '' then terms := terms || left(translate(search_form(given), '- ', ''), 60); end if;
  end loop;
  return array_to_tsvector(array_remove(terms, '')) ||
    search_terms(array[payment.purchase_id, payment.request_id], concat_ws(' ', payment.customer_name, payment.customer_tax_id));
end $_$;

CREATE FUNCTION read_identity() RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
declare
  parts jsonb := jsonb_build_object('table', to_regclass('journal')::oid,
    'database', (select oid from pg_database where datname = current_database()));
begin
  -- A host may forbid either function.
  begin
    parts := parts || jsonb_build_object('cluster', (pg_control_system()).system_identifier::text);
  exception when others then null; end;
  -- The control file shows a promotion only after the next checkpoint. The log's name shows it at once.
  begin
    parts := parts || jsonb_build_object('timeline', left(pg_walfile_name(pg_current_wal_insert_lsn()), 8));
  exception when others then null; end;
  return parts;
end $$;

CREATE FUNCTION refuse_old_process() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ begin
  raise exception 'This process is of an older release than the schema. Stop it, and start the new release';
end $$;

CREATE FUNCTION refuse_refund_of_kept_sale() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ begin
  if exists (select from sales join refunds on (refunds.payment_id, sale_id) = (sales.payment_id, id)
    where sales.payment_id = new.payment_id and kept and not is_partial) then
    raise check_violation using message = 'kept_is_not_refunded: a sale that pays for a purchase may not be refunded whole';
  end if;
  return null;
end $$;

CREATE FUNCTION refuse_transition() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ begin
  -- A replay writes what has happened already, several steps at a time.
  if current_setting('vigia.replaying', true) = 'on' then return new; end if;
  raise check_violation using message = format('%s may not go from %s to %s', tg_table_name, old.state, new.state);
end $$;

CREATE FUNCTION renew_payment_terms(count integer) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare last bigint;
begin
  update outdated_terms set last_seq = last_seq - count returning last_seq + count into last;
  if not found then return; end if;
  update payment_terms set terms = payment_search_terms(payments) from payments join payment_terms as seen using (seq)
  where payments.seq between last - count + 1 and last and seen.seq between last - count + 1 and last and payment_terms.seq = seen.seq
    and payment_terms.xmin = seen.xmin and (customer_email is not null or metadata is not null);
  delete from outdated_terms where last_seq <= 0;
end $$;

CREATE FUNCTION require_capturing() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ begin
  if not exists (select from payments where id = new.subject::uuid and state = 'capturing') then
    raise check_violation using message = 'sent_only_while_capturing: a capture may go only while its payment is capturing';
  end if;
  return null;
end $$;

CREATE FUNCTION require_caught_up(entry_ids text[], claiming_under text) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$ begin
  if claiming_under <> newest_migration() then
    raise exception 'This process is of an older release than the schema. Stop it, and start the new release';
  end if;
  -- A replay of the journal holds this lock alone.
  if not pg_try_advisory_xact_lock_shared(28001) then
    raise sqlstate 'VG002' using message = 'the journal is being replayed';
  end if;
  if cardinality(signs_of_rewind(entry_ids)) > 0 then
    raise sqlstate 'VG001' using message = 'the database may have gone back';
  end if;
  return true;
end $$;

CREATE FUNCTION require_open_call() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
declare key text;
begin
  if tg_table_name = 'orders' then key := new.code; else key := new.id; end if;
  if not exists (select from calls where subject = key and part = 0 and state in ('due', 'out', 'asking')) then
    raise check_violation using message = 'unsettled_has_call: a record that is not settled must have an open call';
  end if;
  return null;
end $$;

CREATE FUNCTION search_form(given text) RETURNS text
    LANGUAGE plpgsql STABLE STRICT
    AS $$
declare
  form text collate "C" := given;
begin
  if form ~ '[^ -~]' then
    form := regexp_replace(form, '[\s\u00a0\u2000-\u200a\u202f\u3000]', ' ', 'g');
    form := case when getdatabaseencoding() = 'UTF8'
      then translate(regexp_replace(normalize(form, nfd), '[\u0300-\u036f]', '', 'g'), 'ØøŁłĐđςÆÐÞŒΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩАБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ', 'oollddσæðþœαβγδεζηθικλμνξοπρστυφχψωабвгдежзиклмнопрстуфхцчшщъыьэюя')
      else regexp_replace(form, '[^ -~]', '', 'g') end;
  end if;
  return regexp_replace(lower(form), '[^a-z0-9 \u00c0-\u1fff\u3040-\ud7ff]+', '-', 'g');
end $$;

CREATE FUNCTION search_keys(seq bigint, terms tsvector) RETURNS tsvector
    LANGUAGE plpgsql IMMUTABLE STRICT COST 10000
    AS $$
declare
  block text := (seq / 16384)::text || '/';
begin
  return array_to_tsvector(string_to_array(block || array_to_string(tsvector_to_array(terms), ' ' || block), ' '));
end $$;

CREATE FUNCTION search_terms(codes text[], words text) RETURNS tsvector
    LANGUAGE plpgsql STABLE
    AS $$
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

CREATE FUNCTION signs_of_rewind(entry_ids text[]) RETURNS text[]
    LANGUAGE plpgsql STABLE
    AS $$
declare known jsonb := (select parts from database_identity);
begin
  return array_remove(array[
    -- A part that cannot be read now, or could not then, is not compared.
    case when (known || read_identity()) @> known then null else 'identity' end,
    case when (select count(*) from journal where id = any(entry_ids)) < cardinality(entry_ids) then 'journal' end
  ], null);
end $$;

CREATE FUNCTION tally_orders() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ begin
  if tg_op = 'INSERT' then insert into state_counts select 'order', state, unsent, count(*) from added group by 2, 3;
  elsif tg_op = 'DELETE' then insert into state_counts values ('order', old.state, old.unsent, -1);
  else insert into state_counts values ('order', old.state, old.unsent, -1), ('order', new.state, new.unsent, 1);
  end if;
  return null;
end $$;

CREATE FUNCTION tally_payments() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ begin
  if tg_op = 'INSERT' then insert into state_counts select 'payment', state, null, count(*) from added group by 2;
  elsif tg_op = 'DELETE' then insert into state_counts values ('payment', old.state, null, -1);
  else insert into state_counts values ('payment', old.state, null, -1), ('payment', new.state, null, 1);
  end if;
  return null;
end $$;

CREATE TABLE breakers (
    held boolean DEFAULT false NOT NULL,
    unanswered integer DEFAULT 0 NOT NULL,
    paused_until timestamp with time zone,
    name text NOT NULL,
    slowed boolean DEFAULT false NOT NULL,
    failing_since timestamp with time zone,
    failed_at timestamp with time zone,
    missed boolean DEFAULT false NOT NULL,
    worked_at timestamp with time zone,
    trouble jsonb,
    last_failure_at timestamp with time zone,
    last_trouble_at timestamp with time zone
);

COMMENT ON COLUMN breakers.held IS 'An operator has stopped these calls.';

COMMENT ON COLUMN breakers.unanswered IS 'Calls in a row that got no answer.';

COMMENT ON COLUMN breakers.slowed IS 'Calls go one at a time, as probes.';

COMMENT ON COLUMN breakers.failing_since IS 'When the first of the unanswered calls ended.';

COMMENT ON COLUMN breakers.failed_at IS 'When the last of the unanswered calls ended.';

COMMENT ON COLUMN breakers.missed IS 'One of the unanswered calls never left, or asking did not find it.';

COMMENT ON COLUMN breakers.worked_at IS 'When asking last showed that one of the unanswered calls had worked.';

COMMENT ON COLUMN breakers.trouble IS 'Why a person must be told, from the call that showed it until the next answer.';

COMMENT ON COLUMN breakers.last_failure_at IS 'When a call last failed. Unlike failed_at, it outlasts the next answer.';

COMMENT ON COLUMN breakers.last_trouble_at IS 'When a failure last called for a case. It too outlasts the next answer.';

CREATE TABLE calls (
    subject text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    part integer DEFAULT 0 NOT NULL,
    number integer DEFAULT 1 NOT NULL,
    state text NOT NULL,
    due_at timestamp with time zone,
    tries integer DEFAULT 0 NOT NULL,
    rounds integer DEFAULT 0 NOT NULL,
    id text,
    system text,
    sent_at timestamp with time zone,
    ended_at timestamp with time zone,
    outcome text,
    answer message,
    is_counted boolean DEFAULT false NOT NULL,
    questions integer DEFAULT 0 NOT NULL,
    misses integer DEFAULT 0 NOT NULL,
    verdict text,
    verdict_at timestamp with time zone,
    watch_until timestamp with time zone,
    recheck_until timestamp with time zone,
    repeat_at timestamp with time zone,
    is_unrecorded boolean DEFAULT false NOT NULL,
    CONSTRAINT asking_has_start CHECK (((state <> 'asking'::text) OR (ended_at IS NOT NULL))),
    CONSTRAINT calls_kind_check CHECK ((kind = ANY (ARRAY['insert'::text, 'sale'::text, 'capture'::text, 'void'::text]))),
    CONSTRAINT calls_outcome_check CHECK ((outcome = ANY (ARRAY['unknown'::text, 'never-left'::text, 'turned-away'::text, 'inserted'::text, 'already-there'::text, 'rejected'::text, 'sale'::text, 'refused'::text, 'done'::text, 'tomorrow'::text, 'final'::text]))),
    CONSTRAINT calls_state_check CHECK ((state = ANY (ARRAY['due'::text, 'out'::text, 'asking'::text, 'closed'::text, 'replaced'::text]))),
    CONSTRAINT calls_verdict_check CHECK ((verdict = ANY (ARRAY['found'::text, 'absent'::text]))),
    CONSTRAINT closed_has_no_work CHECK (((state <> ALL (ARRAY['closed'::text, 'replaced'::text])) OR (due_at IS NULL))),
    CONSTRAINT out_has_lease CHECK (((state <> 'out'::text) OR (num_nulls(id, sent_at, due_at) = 0)))
);

COMMENT ON COLUMN calls.subject IS 'The code of the order, or the id of the payment.';

COMMENT ON COLUMN calls.part IS 'For a void, the number of its refund. Otherwise 0.';

COMMENT ON COLUMN calls.number IS 'Counts the calls of one subject, kind and part, from 1.';

COMMENT ON COLUMN calls.state IS 'While due, this call waits to be made, or another in its place if it was made already. That one replaces it.';

COMMENT ON COLUMN calls.due_at IS 'When to make the call, when its lease ends, or when to ask next. Null while it waits for something else.';

COMMENT ON COLUMN calls.tries IS 'Tries in a row that came to nothing before any call left.';

COMMENT ON COLUMN calls.rounds IS 'Calls in a row that got no clear answer and were then proven absent.';

COMMENT ON COLUMN calls.id IS 'Given when it is claimed. It is the request id of an insert.';

COMMENT ON COLUMN calls.system IS 'The ERP or the acquirer that it went to.';

COMMENT ON COLUMN calls.ended_at IS 'By when it had surely ended. The waits of its inquiry count from here.';

COMMENT ON COLUMN calls.answer IS 'What came back. It may quote the other system.';

COMMENT ON COLUMN calls.is_counted IS 'Its breaker has taken in its outcome.';

COMMENT ON COLUMN calls.misses IS 'Questions that were answered "not found".';

COMMENT ON COLUMN calls.verdict IS 'Whether the other system has shown its effect, or it was proven to have had none.';

COMMENT ON COLUMN calls.watch_until IS 'Of a sale: it is asked about until then, in case a charge turns up.';

COMMENT ON COLUMN calls.recheck_until IS 'Of a sale: until then, questions also ask whether the kept charge was reversed.';

COMMENT ON COLUMN calls.repeat_at IS 'Of a void: only a question put from then on can make another due.';

COMMENT ON COLUMN calls.is_unrecorded IS 'It may have been made, and acted on, in a time of which there is no record.';

CREATE TABLE cases (
    id bigint NOT NULL,
    kind text NOT NULL,
    subject text NOT NULL,
    status text DEFAULT 'open'::text NOT NULL,
    details jsonb NOT NULL,
    opened_at timestamp with time zone NOT NULL,
    closed_at timestamp with time zone,
    closed_by text,
    close_reason text,
    calm_since timestamp with time zone,
    reminded_at timestamp with time zone,
    CONSTRAINT cases_check CHECK (((status = 'closed'::text) = (closed_at IS NOT NULL))),
    CONSTRAINT cases_status_check CHECK ((status = ANY (ARRAY['open'::text, 'closed'::text])))
);

COMMENT ON COLUMN cases.calm_since IS 'From when its monitor has seen no trouble. The case closes once that has lasted.';

COMMENT ON COLUMN cases.reminded_at IS 'When it last alerted again for being still open.';

ALTER TABLE cases ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME cases_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE channels (
    name text NOT NULL,
    paused_until timestamp with time zone NOT NULL
);

COMMENT ON TABLE channels IS 'An outbox channel that has asked for a pause, or whose one message at a time is out.';

CREATE TABLE connector_locks (
    name text NOT NULL,
    holder uuid NOT NULL,
    held_until timestamp with time zone NOT NULL
);

COMMENT ON TABLE connector_locks IS 'The locks that connectors hold, each under the hash of its name. A living holder keeps moving held_until.';

CREATE TABLE connector_store (
    key text NOT NULL,
    version bigint NOT NULL,
    value text NOT NULL
);

COMMENT ON TABLE connector_store IS 'What a connector keeps, such as its tokens. These are secrets. Redis has a copy of each, and the higher version counts.';

CREATE TABLE covered_days (
    day text NOT NULL,
    covered_at timestamp with time zone NOT NULL
);

CREATE TABLE database_identity (
    singleton boolean DEFAULT true NOT NULL,
    parts jsonb NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL,
    journal_place text DEFAULT '0-0'::text NOT NULL,
    CONSTRAINT database_identity_singleton_check CHECK (singleton)
);

COMMENT ON COLUMN database_identity.parts IS 'What read_identity() last gave. A restore or a promotion changes one of them.';

COMMENT ON COLUMN database_identity.seen_at IS 'When a process last found no sign. In a copy, that is when the copy is from.';

COMMENT ON COLUMN database_identity.journal_place IS 'The place in Redis up to which this database has all that the journal says.';

CREATE TABLE divergences (
    id bigint NOT NULL,
    kind text NOT NULL,
    request_id text NOT NULL COLLATE pg_catalog."C",
    payment_id uuid,
    sales integer NOT NULL,
    amount_cents bigint NOT NULL,
    found_at timestamp with time zone NOT NULL,
    tid text COLLATE pg_catalog."C",
    cents bigint,
    changed_at timestamp with time zone,
    CONSTRAINT divergences_kind_check CHECK ((kind = ANY (ARRAY['charged-not-confirmed'::text, 'duplicate-charge'::text, 'confirmed-not-charged'::text, 'amount-mismatch'::text, 'reversed-at-acquirer'::text, 'unknown-request'::text, 'other-tid'::text, 'refund-not-in-statement'::text])))
);

COMMENT ON COLUMN divergences.sales IS 'Tells divergences of one kind apart. For a duplicate, how many sales. For a refund or a reversal, which one.';

COMMENT ON COLUMN divergences.cents IS 'What the proof last found it to come to.';

COMMENT ON COLUMN divergences.changed_at IS 'When that last changed. Only a case opened since then explains it.';

ALTER TABLE divergences ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME divergences_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE erasures (
    id uuid NOT NULL,
    at timestamp with time zone NOT NULL,
    operator text NOT NULL,
    orders text[] NOT NULL,
    payments text[] NOT NULL,
    events integer NOT NULL
);

COMMENT ON TABLE erasures IS 'What each request to erase a person reached. It does not say who the person was.';

CREATE TABLE expected_statements (
    day text NOT NULL,
    arrived boolean DEFAULT false NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    last_error message
);

COMMENT ON COLUMN expected_statements.day IS 'The day on which a file is due. It holds the sales of the day before.';

CREATE TABLE findings (
    upload_id uuid NOT NULL,
    number integer NOT NULL,
    kind text NOT NULL,
    request_id text,
    payment_id uuid,
    tid text,
    amount_cents bigint NOT NULL,
    sales integer NOT NULL,
    detail text,
    is_done boolean DEFAULT false NOT NULL
);

COMMENT ON TABLE findings IS 'All that a file changes, or wants a person to see. It is worked out whole, and then applied in steps.';

CREATE TABLE form_submissions (
    key text NOT NULL,
    pressed_at timestamp with time zone NOT NULL,
    notice jsonb,
    tickets text[] NOT NULL
);

COMMENT ON TABLE form_submissions IS 'A press of a button in the console, kept for a while so that a double click gets the same answer.';

COMMENT ON COLUMN form_submissions.notice IS 'What came of it. Null while it is under way.';

COMMENT ON COLUMN form_submissions.tickets IS 'One for each request that was sent on to a page. The page uses it up to show the notice.';

CREATE TABLE history (
    id bigint NOT NULL,
    entity text NOT NULL,
    subject text NOT NULL COLLATE pg_catalog."C",
    at timestamp with time zone NOT NULL,
    from_state text,
    to_state text NOT NULL,
    cause text NOT NULL,
    detail text,
    operator text,
    request_id text,
    message message
);

COMMENT ON COLUMN history.detail IS 'The reason that an operator gave, or text that is shown as it is.';

COMMENT ON COLUMN history.operator IS 'The rows that name one are the audit.';

ALTER TABLE history ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME history_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE inbox (
    id uuid NOT NULL,
    source text NOT NULL,
    received_at timestamp with time zone NOT NULL,
    body bytea NOT NULL,
    state text DEFAULT 'pending'::text NOT NULL,
    order_code text COLLATE pg_catalog."C",
    problem message,
    first_event_id uuid,
    traceparent text,
    CONSTRAINT inbox_source_check CHECK ((source = ANY (ARRAY['webhook'::text, 'fetch'::text, 'poll'::text, 'backfill'::text]))),
    CONSTRAINT inbox_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'done'::text, 'unreadable'::text])))
);

COMMENT ON COLUMN inbox.received_at IS 'When the webhook arrived, or when the request to PIED began.';

COMMENT ON COLUMN inbox.order_code IS 'The order that it was merged into. An event that is done and has none keeps no body.';

COMMENT ON COLUMN inbox.first_event_id IS 'For an unreadable event: an earlier one about the same order, whose case stands for both.';

COMMENT ON COLUMN inbox.traceparent IS 'The W3C trace context of its request, if it had one.';

CREATE TABLE journal (
    id text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    about text NOT NULL COLLATE pg_catalog."C",
    entry text
);

COMMENT ON TABLE journal IS 'The latest entries of the journal. One that Redis has and this table lacks shows that the database has gone back.';

COMMENT ON COLUMN journal.about IS 'The kind of the entry, a space, and its subject.';

COMMENT ON COLUMN journal.entry IS 'Null once it has been seen in Redis.';

ALTER TABLE journal ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME journal_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE order_changes (
    id uuid NOT NULL,
    code text NOT NULL COLLATE pg_catalog."C",
    before jsonb NOT NULL,
    after jsonb NOT NULL,
    brief json
);

COMMENT ON TABLE order_changes IS 'The old and new values of a change to a delivered order. Its case holds the id.';

COMMENT ON COLUMN order_changes.brief IS 'What its case shows of this change and the earlier ones. Null means that it is worked out when read.';

CREATE TABLE order_parties (
    code text NOT NULL COLLATE pg_catalog."C",
    role text NOT NULL,
    name text,
    tax_id text COLLATE pg_catalog."C",
    email text COLLATE pg_catalog."C",
    CONSTRAINT order_parties_role_check CHECK ((role = ANY (ARRAY['customer'::text, 'installer'::text])))
);

COMMENT ON TABLE order_parties IS 'Each party that an order has or once had, if it has a tax number or an e-mail address to be found by.';

COMMENT ON COLUMN order_parties.email IS 'In lower case.';

CREATE TABLE order_terms (
    seq bigint NOT NULL,
    terms tsvector NOT NULL
);

CREATE TABLE orders (
    code text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    state text DEFAULT 'captured'::text NOT NULL,
    first_seen_at timestamp with time zone NOT NULL,
    facts json,
    paid boolean DEFAULT false NOT NULL,
    total_cents bigint,
    order_created_at timestamp with time zone,
    enqueued_by_operator boolean DEFAULT false NOT NULL,
    due_since timestamp with time zone,
    fetch_at timestamp with time zone,
    fetch_attempts integer DEFAULT 0 NOT NULL,
    review_at timestamp with time zone,
    open_case text,
    sent_body text,
    baseline json,
    delivered_at timestamp with time zone,
    delivered_by text,
    marked_from text,
    recovered_at timestamp with time zone,
    unsent text,
    revision integer DEFAULT 1 NOT NULL,
    version integer DEFAULT 1 NOT NULL,
    erp_id text,
    missing_since timestamp with time zone,
    resends integer DEFAULT 0 NOT NULL,
    send_incomplete boolean DEFAULT false NOT NULL,
    erased_at timestamp with time zone,
    erp_difference json,
    accepted_total_cents bigint,
    delivered_total_cents bigint,
    kept_party text,
    problem message,
    journal_number integer DEFAULT 0 NOT NULL,
    last_shown json,
    paid_at timestamp with time zone,
    earlier_delivery json,
    traceparent text,
    outline json,
    CONSTRAINT delivered_has_time CHECK (((state = 'delivered'::text) = (delivered_at IS NOT NULL))),
    CONSTRAINT delivered_has_witness CHECK (((state = 'delivered'::text) = (delivered_by IS NOT NULL))),
    CONSTRAINT mark_can_be_undone CHECK (((NOT (delivered_by IS DISTINCT FROM 'operator'::text)) = (marked_from IS NOT NULL))),
    CONSTRAINT missing_follows_delivery CHECK (((state = 'delivered'::text) OR (missing_since IS NULL))),
    CONSTRAINT orders_delivered_by_check CHECK ((delivered_by = ANY (ARRAY['insert'::text, 'lookup'::text, 'operator'::text]))),
    CONSTRAINT orders_kept_party_check CHECK ((kept_party = ANY (ARRAY['customer'::text, 'installer'::text, 'former'::text]))),
    CONSTRAINT orders_state_check CHECK ((state = ANY (ARRAY['captured'::text, 'queued'::text, 'sending'::text, 'ambiguous'::text, 'escalated'::text, 'rejected'::text, 'delivered'::text, 'dismissed'::text]))),
    CONSTRAINT orders_unsent_check CHECK ((unsent = ANY (ARRAY['recent'::text, 'backlog'::text, 'missing'::text])))
);

COMMENT ON COLUMN orders.facts IS 'All that PIED has shown. Null for an order marked as entered before PIED showed it.';

COMMENT ON COLUMN orders.due_since IS 'When the gate let the order through.';

COMMENT ON COLUMN orders.review_at IS 'When to tell a person, if the order has not moved on by then.';

COMMENT ON COLUMN orders.open_case IS 'The kind of case that the present state has opened.';

COMMENT ON COLUMN orders.baseline IS 'The order as the ERP got it, to which later changes are compared.';

COMMENT ON COLUMN orders.marked_from IS 'The state that undoing the mark of an operator goes back to.';

COMMENT ON COLUMN orders.recovered_at IS 'When a poll, and no webhook before it, showed the order paid.';

COMMENT ON COLUMN orders.unsent IS 'Set while the order is paid, and neither delivered nor dismissed.';

COMMENT ON COLUMN orders.revision IS 'Counts every write. A write applies only to the revision that was read.';

COMMENT ON COLUMN orders.version IS 'Counts the changes that matter to an operator. An action names the one that it saw.';

COMMENT ON COLUMN orders.erp_id IS 'The id that the ERP gave the order.';

COMMENT ON COLUMN orders.missing_since IS 'When a person was told that the lookup does not show the delivered order.';

COMMENT ON COLUMN orders.resends IS 'How often an operator has sent it again after a delivery.';

COMMENT ON COLUMN orders.send_incomplete IS 'An operator enqueued it while it was known to be thin.';

COMMENT ON COLUMN orders.erased_at IS 'When its personal data was erased. It takes none from PIED again.';

COMMENT ON COLUMN orders.erp_difference IS 'Of an escalated order: the sale with another total, or the cancelled one, that the ERP holds under its code.';

COMMENT ON COLUMN orders.accepted_total_cents IS 'A total that its items do not explain, and that an operator said to send.';

COMMENT ON COLUMN orders.delivered_total_cents IS 'The total at its last delivery, which the read-back expects whatever PIED has said since.';

COMMENT ON COLUMN orders.kept_party IS 'Of an erased order, the party whose details stay: former if only an earlier party may be left, and null if nobody is.';

COMMENT ON COLUMN orders.problem IS 'Why the last try to fetch, look up or prepare it failed. The next insert clears it.';

COMMENT ON COLUMN orders.journal_number IS 'Counts its entries in the journal. An entry with no higher number is not put back.';

COMMENT ON COLUMN orders.last_shown IS 'For one that was put back, until PIED shows it again: whether it was then paid, and removed.';

COMMENT ON COLUMN orders.paid_at IS 'When PIED first showed it paid. The proof counts it on that day.';

COMMENT ON COLUMN orders.earlier_delivery IS 'The delivery that a resend or a mark set aside, and that may yet stand.';

COMMENT ON COLUMN orders.traceparent IS 'The trace that its work joins: that of its last webhook before the call.';

COMMENT ON COLUMN orders.outline IS 'For an order with many items: its facts with the items summed up, for lists. Null means that lists read the facts.';

ALTER TABLE orders ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME orders_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox (
    id bigint NOT NULL,
    channel text NOT NULL,
    topic text NOT NULL,
    payload json NOT NULL,
    created_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    sent_at timestamp with time zone,
    last_error message,
    CONSTRAINT outbox_check CHECK (((due_at IS NULL) = (sent_at IS NOT NULL)))
);

ALTER TABLE outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outdated_terms (
    last_seq bigint NOT NULL
);

COMMENT ON TABLE outdated_terms IS 'The terms of payments up to this one lack their e-mail address and metadata. With no row, none do.';

CREATE TABLE payment_days (
    day text NOT NULL,
    changes integer DEFAULT 0 NOT NULL,
    due_at timestamp with time zone,
    summed_changes integer DEFAULT 0 NOT NULL,
    sums jsonb,
    final_in text
);

COMMENT ON TABLE payment_days IS 'The sums of each day, kept because a month has too many payments to add up for a page.';

COMMENT ON COLUMN payment_days.changes IS 'Counts what may have changed the day. The sums hold only if summed_changes is the same.';

COMMENT ON COLUMN payment_days.final_in IS 'The time zone in which the day had ended when it was summed. Null if it had not.';

CREATE TABLE payment_terms (
    seq bigint NOT NULL,
    terms tsvector NOT NULL
);

COMMENT ON TABLE payment_terms IS 'Triggers derive these from the payment. A name that is changed there is gone from here.';

ALTER TABLE payments ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME payments_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE pied_calls (
    id bigint NOT NULL,
    purpose text NOT NULL,
    at timestamp with time zone NOT NULL,
    cost_ms integer NOT NULL,
    paused_until timestamp with time zone,
    CONSTRAINT pied_calls_purpose_check CHECK ((purpose = ANY (ARRAY['fetch'::text, 'poll'::text, 'backfill'::text])))
);

ALTER TABLE pied_calls ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME pied_calls_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE pied_lock (
    singleton boolean DEFAULT true NOT NULL,
    turn bigint DEFAULT 0 NOT NULL,
    taken_until timestamp with time zone,
    CONSTRAINT pied_turn_singleton_check CHECK (singleton)
);

COMMENT ON COLUMN pied_lock.taken_until IS 'Set while a call to PIED is out: when to give up on its worker.';

CREATE TABLE poll_items (
    poll_id bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    changed_at timestamp with time zone,
    fingerprint text,
    changed_after timestamp with time zone,
    changed_by timestamp with time zone
);

COMMENT ON COLUMN poll_items.changed_after IS 'Set where only a difference from the poll before shows the change, which then lies between this and changed_by.';

CREATE TABLE polls (
    id bigint NOT NULL,
    purpose text NOT NULL,
    reason text NOT NULL,
    in_silence boolean NOT NULL,
    since timestamp with time zone NOT NULL,
    started_at timestamp with time zone NOT NULL,
    finished_at timestamp with time zone,
    due_at timestamp with time zone,
    page integer DEFAULT 1 NOT NULL,
    pass integer DEFAULT 1 NOT NULL,
    total integer,
    seen integer DEFAULT 0 NOT NULL,
    stale integer DEFAULT 0 NOT NULL,
    calls integer DEFAULT 0 NOT NULL,
    cost_ms integer DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    filter text DEFAULT 'wide'::text NOT NULL,
    last_error message,
    CONSTRAINT polls_filter_check CHECK ((filter = ANY (ARRAY['wide'::text, 'narrow'::text, 'proven'::text, 'widened'::text]))),
    CONSTRAINT polls_purpose_check CHECK ((purpose = ANY (ARRAY['poll'::text, 'backfill'::text]))),
    CONSTRAINT running_has_work CHECK (((finished_at IS NULL) = (due_at IS NOT NULL)))
);

COMMENT ON COLUMN polls.since IS 'The poll reads the orders changed since then.';

COMMENT ON COLUMN polls.due_at IS 'When to read the next page, or to give up on its reader.';

COMMENT ON COLUMN polls.stale IS 'Orders listed that the date filter should have left out.';

COMMENT ON COLUMN polls.filter IS 'Whether the date filter has a day of margin. A narrow one is proven, or else widened.';

ALTER TABLE polls ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME polls_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE processes (
    id uuid NOT NULL,
    roles text[] NOT NULL,
    release text NOT NULL,
    host text NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    stopped boolean DEFAULT false NOT NULL,
    last_job_at timestamp with time zone,
    clock_skew_ms bigint NOT NULL,
    dropped_log_lines bigint NOT NULL,
    redis_problem message
);

COMMENT ON TABLE processes IS 'Each process writes its own row from a timer. started_at and seen_at are by the clock of Postgres.';

COMMENT ON COLUMN processes.clock_skew_ms IS 'How far its wall clock is ahead of that of Postgres.';

COMMENT ON COLUMN processes.redis_problem IS 'Why it cannot write to Redis.';

CREATE TABLE proof_checks (
    id bigint NOT NULL,
    first_day text NOT NULL,
    last_day text NOT NULL,
    operator text,
    erp_list jsonb,
    started_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone,
    finished_at timestamp with time zone,
    stage text DEFAULT 'listing'::text NOT NULL,
    poll_id bigint,
    unlisted text[],
    after_code text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    failures integer DEFAULT 0 NOT NULL,
    pied_problem message,
    erp_problem message,
    is_erp_given_up boolean DEFAULT false NOT NULL,
    CONSTRAINT proof_checks_stage_check CHECK ((stage = ANY (ARRAY['listing'::text, 'comparing'::text]))),
    CONSTRAINT running_check_has_work CHECK (((finished_at IS NULL) = (due_at IS NOT NULL)))
);

COMMENT ON TABLE proof_checks IS 'A fresh look at PIED and the ERP, for the orders paid in some days.';

COMMENT ON COLUMN proof_checks.operator IS 'Null for the morning check.';

COMMENT ON COLUMN proof_checks.erp_list IS 'An export from the ERP, by code, which takes the place of its lookup. It goes when the check ends.';

COMMENT ON COLUMN proof_checks.unlisted IS 'The orders that PIED should have listed, and did not. Null if there was no complete listing.';

COMMENT ON COLUMN proof_checks.after_code IS 'The orders up to this code are compared.';

COMMENT ON COLUMN proof_checks.failures IS 'Lookups in a row that got no usable answer.';

ALTER TABLE proof_checks ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME proof_checks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE proof_orders (
    code text NOT NULL COLLATE pg_catalog."C",
    checked_at timestamp with time zone NOT NULL,
    is_from_list boolean NOT NULL,
    place text NOT NULL,
    kind text,
    lacks text,
    pied_cents bigint,
    erp_cents bigint,
    copies integer,
    case_id bigint,
    case_facts text,
    CONSTRAINT proof_orders_kind_check CHECK ((kind = ANY (ARRAY['missing'::text, 'duplicate'::text, 'total'::text, 'cancelled'::text, 'not-sent'::text, 'no-longer-paid'::text]))),
    CONSTRAINT proof_orders_lacks_check CHECK ((lacks = ANY (ARRAY['delivery'::text, 'erp-lookup'::text, 'erp-totals'::text, 'erp-answer'::text]))),
    CONSTRAINT proof_orders_place_check CHECK ((place = ANY (ARRAY['inErp'::text, 'dismissed'::text, 'waiting'::text, 'differing'::text, 'backlog'::text])))
);

COMMENT ON TABLE proof_orders IS 'What the last check found for each order.';

COMMENT ON COLUMN proof_orders.case_facts IS 'The difference that its case is about. The same one opens no other case.';

CREATE TABLE refunds (
    payment_id uuid NOT NULL,
    number integer NOT NULL,
    sale_id text NOT NULL COLLATE pg_catalog."C",
    amount_cents bigint NOT NULL,
    cause text NOT NULL,
    found_at timestamp with time zone NOT NULL,
    refund_by timestamp with time zone NOT NULL,
    refunded_at timestamp with time zone,
    is_partial boolean DEFAULT false NOT NULL,
    key text COLLATE pg_catalog."C",
    asked_cents bigint,
    reason text,
    help text,
    proof text,
    dropped_at timestamp with time zone,
    CONSTRAINT refunds_cause_check CHECK ((cause = ANY (ARRAY['late-charge'::text, 'second-sale'::text, 'not-captured'::text, 'acquirer-cancelling'::text, 'wrong-amount'::text, 'operator'::text, 'shop'::text, 'acquirer'::text]))),
    CONSTRAINT refunds_help_check CHECK ((help = ANY (ARRAY['refused'::text, 'unproven'::text, 'may-repeat'::text, 'disputed'::text]))),
    CONSTRAINT refunds_proof_check CHECK ((proof = ANY (ARRAY['query'::text, 'answer'::text, 'statement'::text, 'operator'::text])))
);

COMMENT ON COLUMN refunds.number IS 'Counts the refunds of one payment, from 1.';

COMMENT ON COLUMN refunds.found_at IS 'When the charge was found to need a refund.';

COMMENT ON COLUMN refunds.refunded_at IS 'When that was shown.';

COMMENT ON COLUMN refunds.is_partial IS 'Its void names an amount, so a repeat would give back more.';

COMMENT ON COLUMN refunds.key IS 'The Idempotency-Key of its request.';

COMMENT ON COLUMN refunds.asked_cents IS 'The amount in that request. Null means all that was left.';

COMMENT ON COLUMN refunds.help IS 'Why it waits for a person. No void is sent meanwhile.';

COMMENT ON COLUMN refunds.proof IS 'What showed that the money went back.';

COMMENT ON COLUMN refunds.dropped_at IS 'When an operator gave it up.';

CREATE TABLE required_migrations (
    name text NOT NULL
);

COMMENT ON TABLE required_migrations IS 'Makes the migrate command of release 0.2.0 refuse this schema.';

CREATE TABLE rewinds (
    id integer NOT NULL,
    signs text[] NOT NULL,
    declared_by text,
    copy_from timestamp with time zone,
    noticed_at timestamp with time zone NOT NULL,
    polled_at timestamp with time zone,
    is_covered boolean DEFAULT false NOT NULL
);

COMMENT ON TABLE rewinds IS 'Each time that the database lost something, or may have.';

COMMENT ON COLUMN rewinds.polled_at IS 'When a poll that began after the noticing ended. Set once all that it read is merged.';

COMMENT ON COLUMN rewinds.is_covered IS 'The journal had all of the gap.';

ALTER TABLE rewinds ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME rewinds_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE sale_notices (
    sale_id text NOT NULL COLLATE pg_catalog."C",
    received_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone NOT NULL,
    attempts integer DEFAULT 0 NOT NULL
);

COMMENT ON TABLE sale_notices IS 'Sales that the acquirer says have changed, until their payment has been told to ask.';

CREATE TABLE sales (
    payment_id uuid NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    tid text COLLATE pg_catalog."C",
    amount_cents bigint NOT NULL,
    status text NOT NULL,
    was_charged boolean NOT NULL,
    kept boolean NOT NULL,
    nsu text,
    authorization_code text,
    voided_cents bigint DEFAULT 0 NOT NULL,
    charged_back_cents bigint DEFAULT 0 NOT NULL,
    undisputed_cents bigint DEFAULT 0 NOT NULL,
    charged_back_at timestamp with time zone,
    CONSTRAINT sales_status_check CHECK ((status = ANY (ARRAY['unfinished'::text, 'denied'::text, 'held'::text, 'charged'::text, 'voided'::text])))
);

COMMENT ON COLUMN sales.id IS 'The id that the acquirer gave it.';

COMMENT ON COLUMN sales.amount_cents IS 'What it holds, or what it charged. A partial capture lowers it.';

COMMENT ON COLUMN sales.kept IS 'The one sale that pays for the purchase, or that will once it is captured.';

COMMENT ON COLUMN sales.voided_cents IS 'The most that the acquirer has shown given back while the sale stood.';

COMMENT ON COLUMN sales.undisputed_cents IS 'Chargebacks that a statement has shown undone. A query may go on listing them.';

COMMENT ON COLUMN sales.charged_back_at IS 'When Vigia first learned of a chargeback.';

CREATE TABLE scheduled_tasks (
    name text NOT NULL,
    due_at timestamp with time zone,
    problem message
);

COMMENT ON COLUMN scheduled_tasks.problem IS 'Why its last run left work undone.';

CREATE TABLE sessions (
    token_hash text NOT NULL,
    operator text NOT NULL,
    seal text NOT NULL,
    started_at timestamp with time zone NOT NULL,
    used_at timestamp with time zone NOT NULL
);

COMMENT ON TABLE sessions IS 'One row for each browser that is logged in. Only the browser has the token.';

COMMENT ON COLUMN sessions.seal IS 'An HMAC, keyed by the token, of the password or the issuer that let the operator in.';

COMMENT ON COLUMN sessions.used_at IS 'The last request that a person made. A page that refreshes itself does not count.';

CREATE TABLE silences (
    since timestamp with time zone NOT NULL,
    noticed_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    closed boolean DEFAULT false NOT NULL,
    only_orders boolean DEFAULT false NOT NULL,
    CONSTRAINT silences_check CHECK (((ended_at IS NOT NULL) OR (NOT closed)))
);

COMMENT ON COLUMN silences.only_orders IS 'Other webhooks still came, and those about orders did not.';

CREATE TABLE stall_signs (
    key text NOT NULL,
    lasted_ms bigint NOT NULL,
    seen_at timestamp with time zone NOT NULL
);

COMMENT ON TABLE stall_signs IS 'What looks wrong with the fleet now. Each row goes when its sign does.';

CREATE TABLE state_counts (
    entity text NOT NULL,
    state text NOT NULL,
    unsent text,
    count bigint NOT NULL
);

CREATE TABLE statement_lines (
    request_id text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL,
    tid text NOT NULL COLLATE pg_catalog."C",
    day text,
    cents bigint,
    fee_cents bigint,
    is_from_export boolean DEFAULT false NOT NULL,
    CONSTRAINT statement_lines_type_check CHECK ((type = ANY (ARRAY['charge'::text, 'refund'::text, 'chargeback'::text])))
);

COMMENT ON TABLE statement_lines IS 'What the statements show of the sales that Vigia made: each charge, and the reversals of each on each day.';

COMMENT ON COLUMN statement_lines.tid IS 'Empty where the file gives none.';

COMMENT ON COLUMN statement_lines.day IS 'Null for the charge of a known payment, which belongs to the day of that payment.';

COMMENT ON COLUMN statement_lines.cents IS 'Below zero for a reversal that is undone. Null where no file has given an amount to go by.';

COMMENT ON COLUMN statement_lines.fee_cents IS 'What the acquirer keeps. Below zero where it gives some back.';

CREATE TABLE statements (
    id bigint NOT NULL,
    sha256 text NOT NULL,
    name text NOT NULL,
    format text NOT NULL,
    applied_at timestamp with time zone NOT NULL,
    applied_by text,
    covers text[] NOT NULL,
    sales integer NOT NULL,
    matched integer NOT NULL,
    foreign_sales integer NOT NULL,
    divergences integer NOT NULL,
    totals json
);

COMMENT ON COLUMN statements.applied_by IS 'Null for the daily fetch.';

COMMENT ON COLUMN statements.totals IS 'Null for a file whose amounts were not kept. It proves nothing until it is given again.';

ALTER TABLE statements ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME statements_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE stock (
    sku text NOT NULL COLLATE pg_catalog."C",
    on_hand integer NOT NULL,
    reserved integer DEFAULT 0 NOT NULL,
    CONSTRAINT stock_on_hand_check CHECK ((on_hand >= 0)),
    CONSTRAINT stock_reserved_check CHECK ((reserved >= 0))
);

CREATE TABLE unsettled_movements (
    id bigint NOT NULL,
    day text NOT NULL,
    type text NOT NULL,
    request_id text NOT NULL COLLATE pg_catalog."C",
    payment_id uuid,
    recorded_cents bigint NOT NULL,
    listed_cents bigint NOT NULL,
    kind text,
    sales integer,
    cents bigint,
    CONSTRAINT unsettled_movements_type_check CHECK ((type = ANY (ARRAY['charge'::text, 'refund'::text, 'chargeback'::text])))
);

COMMENT ON TABLE unsettled_movements IS 'Stored with the sums of a day: each difference, and each reversal that awaits a statement.';

COMMENT ON COLUMN unsettled_movements.kind IS 'With request_id and sales it names a divergence. Null for a reversal that is awaited.';

ALTER TABLE unsettled_movements ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME unsettled_movements_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE upload_chunks (
    upload_id uuid NOT NULL,
    number integer NOT NULL,
    bytes bytea NOT NULL
);
ALTER TABLE ONLY upload_chunks ALTER COLUMN bytes SET STORAGE EXTERNAL;

COMMENT ON TABLE upload_chunks IS 'A file on its way from web to a worker, as one gzip stream.';

CREATE TABLE uploads (
    id uuid NOT NULL,
    name text NOT NULL,
    operator text,
    is_trial boolean NOT NULL,
    state text NOT NULL,
    received_at timestamp with time zone NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    statement_id bigint,
    result json,
    problem json,
    CONSTRAINT uploads_state_check CHECK ((state = ANY (ARRAY['receiving'::text, 'waiting'::text, 'applying'::text, 'done'::text, 'failed'::text])))
);

COMMENT ON TABLE uploads IS 'Each time that a statement was given to Vigia, by whatever way.';

COMMENT ON COLUMN uploads.operator IS 'Null for the daily fetch.';

COMMENT ON COLUMN uploads.state IS 'Nothing has changed until it is applying. From then on it is finished, whoever dies.';

COMMENT ON COLUMN uploads.statement_id IS 'The file that it applied, or that it repeats.';

CREATE TABLE watchdog (
    singleton boolean DEFAULT true NOT NULL,
    watching_since timestamp with time zone NOT NULL,
    last_run_at timestamp with time zone NOT NULL,
    CONSTRAINT watchdog_singleton_check CHECK (singleton)
);

CREATE TABLE webhook_hours (
    hour timestamp with time zone NOT NULL,
    count integer NOT NULL
);

ALTER TABLE ONLY breakers
    ADD CONSTRAINT breakers_pkey PRIMARY KEY (name);

ALTER TABLE ONLY calls
    ADD CONSTRAINT calls_pkey PRIMARY KEY (subject, kind, part, number);

ALTER TABLE payments
    ADD CONSTRAINT capture_within_amount CHECK (((capture_cents >= 1) AND (capture_cents <= amount_cents))) NOT VALID;

ALTER TABLE payments
    ADD CONSTRAINT capturing_has_amount CHECK (((state <> 'capturing'::text) OR (num_nulls(capture_cents, capturing_at) = 0))) NOT VALID;

ALTER TABLE ONLY cases
    ADD CONSTRAINT cases_pkey PRIMARY KEY (id);

ALTER TABLE ONLY channels
    ADD CONSTRAINT channels_pkey PRIMARY KEY (name);

ALTER TABLE payments
    ADD CONSTRAINT confirmed_has_time CHECK (((state <> 'confirmed'::text) OR (confirmed_at IS NOT NULL))) NOT VALID;

ALTER TABLE ONLY connector_locks
    ADD CONSTRAINT connector_locks_pkey PRIMARY KEY (name);

ALTER TABLE ONLY connector_store
    ADD CONSTRAINT connector_store_pkey PRIMARY KEY (key);

ALTER TABLE ONLY covered_days
    ADD CONSTRAINT covered_days_pkey PRIMARY KEY (day);

ALTER TABLE ONLY database_identity
    ADD CONSTRAINT database_identity_pkey PRIMARY KEY (singleton);

ALTER TABLE ONLY divergences
    ADD CONSTRAINT divergences_pkey PRIMARY KEY (id);

ALTER TABLE ONLY divergences
    ADD CONSTRAINT divergences_request_id_kind_sales_key UNIQUE (request_id, kind, sales);

ALTER TABLE ONLY scheduled_tasks
    ADD CONSTRAINT duties_pkey PRIMARY KEY (name);

ALTER TABLE orders
    ADD CONSTRAINT erased_is_never_sent CHECK (((erased_at IS NULL) OR (state = ANY (ARRAY['captured'::text, 'delivered'::text, 'dismissed'::text])))) NOT VALID;

ALTER TABLE ONLY erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (id);

ALTER TABLE ONLY expected_statements
    ADD CONSTRAINT expected_statements_pkey PRIMARY KEY (day);

ALTER TABLE ONLY findings
    ADD CONSTRAINT findings_pkey PRIMARY KEY (upload_id, number);

ALTER TABLE payments
    ADD CONSTRAINT held_only_if_manual CHECK (((state <> ALL (ARRAY['authorized'::text, 'capturing'::text])) OR (capture_by IS NOT NULL))) NOT VALID;

ALTER TABLE ONLY history
    ADD CONSTRAINT history_pkey PRIMARY KEY (id);

ALTER TABLE ONLY inbox
    ADD CONSTRAINT inbox_pkey PRIMARY KEY (id);

ALTER TABLE ONLY journal
    ADD CONSTRAINT journal_pkey PRIMARY KEY (id);

ALTER TABLE ONLY order_changes
    ADD CONSTRAINT order_changes_pkey PRIMARY KEY (id);

ALTER TABLE ONLY order_terms
    ADD CONSTRAINT order_terms_pkey PRIMARY KEY (seq);

ALTER TABLE ONLY orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (code);

ALTER TABLE ONLY orders
    ADD CONSTRAINT orders_seq_key UNIQUE (seq);

ALTER TABLE ONLY outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);

ALTER TABLE ONLY payment_days
    ADD CONSTRAINT payment_days_pkey PRIMARY KEY (day);

ALTER TABLE ONLY payment_terms
    ADD CONSTRAINT payment_terms_pkey PRIMARY KEY (seq);

ALTER TABLE ONLY payments
    ADD CONSTRAINT payments_idempotency_key_key UNIQUE (idempotency_key);

ALTER TABLE ONLY payments
    ADD CONSTRAINT payments_pkey PRIMARY KEY (id);

ALTER TABLE ONLY payments
    ADD CONSTRAINT payments_request_id_key UNIQUE (request_id);

ALTER TABLE ONLY payments
    ADD CONSTRAINT payments_seq_key UNIQUE (seq);

ALTER TABLE ONLY pied_calls
    ADD CONSTRAINT pied_calls_pkey PRIMARY KEY (id);

ALTER TABLE ONLY pied_lock
    ADD CONSTRAINT pied_turn_pkey PRIMARY KEY (singleton);

ALTER TABLE ONLY poll_items
    ADD CONSTRAINT poll_items_pkey PRIMARY KEY (poll_id, key);

ALTER TABLE ONLY polls
    ADD CONSTRAINT polls_pkey PRIMARY KEY (id);

ALTER TABLE ONLY form_submissions
    ADD CONSTRAINT presses_pkey PRIMARY KEY (key);

ALTER TABLE ONLY processes
    ADD CONSTRAINT processes_pkey PRIMARY KEY (id);

ALTER TABLE ONLY proof_checks
    ADD CONSTRAINT proof_checks_pkey PRIMARY KEY (id);

ALTER TABLE ONLY proof_orders
    ADD CONSTRAINT proof_orders_pkey PRIMARY KEY (code);

ALTER TABLE orders
    ADD CONSTRAINT queued_has_time CHECK (((state <> 'queued'::text) OR (due_since IS NOT NULL))) NOT VALID;

ALTER TABLE ONLY refunds
    ADD CONSTRAINT refunds_pkey PRIMARY KEY (payment_id, number);

ALTER TABLE ONLY required_migrations
    ADD CONSTRAINT required_migrations_pkey PRIMARY KEY (name);

ALTER TABLE payments
    ADD CONSTRAINT reserved_only_while_open CHECK (((reserved IS NULL) OR (state = ANY (ARRAY['pending'::text, 'authorizing'::text, 'ambiguous'::text, 'authorized'::text, 'capturing'::text])))) NOT VALID;

ALTER TABLE ONLY rewinds
    ADD CONSTRAINT rewinds_pkey PRIMARY KEY (id);

ALTER TABLE ONLY sale_notices
    ADD CONSTRAINT sale_notices_pkey PRIMARY KEY (sale_id);

ALTER TABLE ONLY sales
    ADD CONSTRAINT sales_pkey PRIMARY KEY (payment_id, id);

ALTER TABLE ONLY sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (token_hash);

ALTER TABLE ONLY silences
    ADD CONSTRAINT silences_pkey PRIMARY KEY (since);

ALTER TABLE ONLY stall_signs
    ADD CONSTRAINT stall_signs_pkey PRIMARY KEY (key);

ALTER TABLE ONLY statements
    ADD CONSTRAINT statements_pkey PRIMARY KEY (id);

ALTER TABLE ONLY statements
    ADD CONSTRAINT statements_sha256_key UNIQUE (sha256);

ALTER TABLE ONLY stock
    ADD CONSTRAINT stock_pkey PRIMARY KEY (sku);

ALTER TABLE inbox
    ADD CONSTRAINT unreadable_has_problem CHECK (((state = 'unreadable'::text) = (problem IS NOT NULL))) NOT VALID;

ALTER TABLE ONLY unsettled_movements
    ADD CONSTRAINT unsettled_movements_pkey PRIMARY KEY (id);

ALTER TABLE ONLY upload_chunks
    ADD CONSTRAINT upload_chunks_pkey PRIMARY KEY (upload_id, number);

ALTER TABLE ONLY uploads
    ADD CONSTRAINT uploads_pkey PRIMARY KEY (id);

ALTER TABLE ONLY watchdog
    ADD CONSTRAINT watchdog_pkey PRIMARY KEY (singleton);

ALTER TABLE ONLY webhook_hours
    ADD CONSTRAINT webhook_hours_pkey PRIMARY KEY (hour);

CREATE INDEX alerts_by_status ON outbox USING btree ((
CASE
    WHEN (channel ~ 'alert'::text) THEN channel
    ELSE NULL::text
END), topic, ((payload ->> 'status'::text)), COALESCE(sent_at, 'infinity'::timestamp with time zone), id) WHERE (
CASE
    WHEN (channel ~ 'alert'::text) THEN channel
    ELSE NULL::text
END IS NOT NULL);

CREATE INDEX alerts_by_subject ON outbox USING btree ((
CASE
    WHEN ((channel ~ 'alert'::text) AND (sent_at IS NULL)) THEN channel
    ELSE NULL::text
END), topic, COALESCE((payload ->> 'subject'::text), ''::text), id) WHERE (
CASE
    WHEN ((channel ~ 'alert'::text) AND (sent_at IS NULL)) THEN channel
    ELSE NULL::text
END IS NOT NULL);

CREATE INDEX calls_by_time ON calls USING btree (kind, sent_at) WHERE (sent_at IS NOT NULL);

CREATE INDEX calls_due ON calls USING btree (kind, state, due_at) WHERE (state = ANY (ARRAY['due'::text, 'out'::text, 'asking'::text]));

CREATE INDEX calls_unrecorded ON calls USING btree (kind) WHERE is_unrecorded;

CREATE INDEX cases_by_kind ON cases USING btree (kind, id);

CREATE INDEX cases_by_status ON cases USING btree (status, id);

CREATE INDEX cases_by_subject ON cases USING btree (subject);

CREATE INDEX cases_open_by_kind ON cases USING btree (kind, id) WHERE (status = 'open'::text);

CREATE INDEX divergences_by_tid ON divergences USING btree (tid) WHERE (tid IS NOT NULL);

CREATE INDEX divergences_by_time ON divergences USING btree (found_at);

CREATE INDEX findings_to_apply ON findings USING btree (upload_id, number) WHERE (NOT is_done);

CREATE INDEX history_by_operator ON history USING btree (operator, at, id) WHERE (operator IS NOT NULL);

CREATE INDEX history_by_operators ON history USING btree (at, id) WHERE (operator IS NOT NULL);

CREATE INDEX history_by_subject ON history USING btree (subject, id);

CREATE INDEX inbox_by_order ON inbox USING btree (order_code) WHERE (order_code IS NOT NULL);

CREATE INDEX inbox_pending ON inbox USING btree (received_at) WHERE (state = 'pending'::text);

CREATE INDEX inbox_unreadable ON inbox USING btree (id) WHERE (state = 'unreadable'::text);

CREATE INDEX inbox_webhooks ON inbox USING btree (received_at) WHERE (source = 'webhook'::text);

CREATE INDEX journal_unconfirmed ON journal USING btree (about) WHERE (entry IS NOT NULL);

CREATE UNIQUE INDEX one_kept_sale ON sales USING btree (payment_id) WHERE kept;

CREATE UNIQUE INDEX one_line_each ON statement_lines USING btree (request_id, type, tid, (
CASE
    WHEN (type = 'charge'::text) THEN ''::text
    ELSE day
END));

CREATE UNIQUE INDEX one_live_payment ON payments USING btree (purchase_id) WHERE (state = ANY (ARRAY['pending'::text, 'authorizing'::text, 'ambiguous'::text, 'escalated'::text, 'authorized'::text, 'capturing'::text, 'confirmed'::text]));

CREATE UNIQUE INDEX one_open_call ON calls USING btree (subject, kind, part) WHERE (state = ANY (ARRAY['due'::text, 'out'::text, 'asking'::text]));

CREATE UNIQUE INDEX one_open_case ON cases USING btree (kind, subject) WHERE (status = 'open'::text);

CREATE UNIQUE INDEX one_open_silence ON silences USING btree (closed) WHERE (NOT closed);

CREATE UNIQUE INDEX one_refund_per_key ON refunds USING btree (payment_id, key) WHERE (key IS NOT NULL);

CREATE UNIQUE INDEX one_running_poll ON polls USING btree (purpose, ((reason = 'proof'::text))) WHERE (finished_at IS NULL);

CREATE UNIQUE INDEX one_whole_refund ON refunds USING btree (payment_id, sale_id) WHERE (NOT is_partial);

CREATE INDEX open_partial_refunds ON refunds USING btree (payment_id) WHERE (is_partial AND (refunded_at IS NULL) AND (dropped_at IS NULL));

CREATE INDEX order_changes_by_order ON order_changes USING btree (code);

CREATE INDEX order_parties_by_email ON order_parties USING btree (email) WHERE (email IS NOT NULL);

CREATE INDEX order_parties_by_order ON order_parties USING btree (code);

CREATE INDEX order_parties_by_tax_id ON order_parties USING btree (tax_id) WHERE (tax_id IS NOT NULL);

CREATE INDEX order_terms_by_block ON order_terms USING gin (search_keys(seq, terms)) WITH (fastupdate=off);

CREATE INDEX order_terms_search ON order_terms USING gin (terms) WITH (gin_pending_list_limit='256');

CREATE INDEX orders_by_block_and_time ON orders USING btree (((seq / 16384)), first_seen_at) INCLUDE (seq);

CREATE INDEX orders_by_payment ON orders USING btree (paid_at) WHERE (paid_at IS NOT NULL);

CREATE INDEX orders_by_state ON orders USING btree (state, seq);

CREATE INDEX orders_recovered ON orders USING btree (recovered_at) WHERE (recovered_at IS NOT NULL);

CREATE INDEX orders_to_erase ON orders USING btree (first_seen_at) WHERE (((erased_at IS NULL) OR (kept_party IS NOT NULL)) AND ((state = ANY (ARRAY['delivered'::text, 'dismissed'::text])) OR ((state = 'captured'::text) AND (NOT paid))));

CREATE INDEX orders_to_fetch ON orders USING btree (fetch_at) WHERE (fetch_at IS NOT NULL);

CREATE INDEX orders_to_rescue ON orders USING btree (order_created_at) WHERE ((state = 'captured'::text) AND paid);

CREATE INDEX orders_to_review ON orders USING btree (review_at) WHERE ((review_at IS NOT NULL) AND (open_case IS NULL));

CREATE INDEX orders_unsent ON orders USING btree (unsent, seq) WHERE (unsent IS NOT NULL);

CREATE INDEX outbox_by_topic ON outbox USING btree (channel, topic, sent_at);

CREATE INDEX outbox_due ON outbox USING btree (channel, due_at) WHERE (due_at IS NOT NULL);

CREATE INDEX outbox_sent ON outbox USING btree (sent_at) WHERE (sent_at IS NOT NULL);

CREATE INDEX payment_terms_by_block ON payment_terms USING gin (search_keys(seq, terms)) WITH (fastupdate=off);

CREATE INDEX payments_by_block_and_time ON payments USING btree (((seq / 16384)), accepted_at) INCLUDE (seq);

CREATE INDEX payments_by_email ON payments USING btree (lower(customer_email) COLLATE "C") WHERE (customer_email IS NOT NULL);

CREATE INDEX payments_by_purchase ON payments USING btree (purchase_id);

CREATE INDEX payments_by_state ON payments USING btree (state, seq);

CREATE INDEX payments_by_tax_id ON payments USING btree (customer_tax_id COLLATE "C") WHERE (customer_tax_id IS NOT NULL);

CREATE INDEX payments_captured_later ON payments USING btree (captured_at) WHERE (captured_at IS NOT NULL);

CREATE INDEX payments_once_ambiguous ON payments USING btree (ambiguous_at) INCLUDE (settled_by) WHERE (ambiguous_at IS NOT NULL);

CREATE INDEX payments_to_erase ON payments USING btree (accepted_at) WHERE ((erased_at IS NULL) AND (state = ANY (ARRAY['confirmed'::text, 'declined'::text, 'cancelled'::text, 'refunded'::text])));

CREATE INDEX payments_to_review ON payments USING btree (review_at) WHERE (review_at IS NOT NULL);

CREATE INDEX payments_with_file_charges ON payments USING btree (id) WHERE (file_charges IS NOT NULL);

CREATE INDEX refunds_by_time ON refunds USING btree (found_at);

CREATE INDEX refunds_made ON refunds USING btree (refunded_at) WHERE (refunded_at IS NOT NULL);

CREATE INDEX sales_by_authorization ON sales USING btree (ltrim(upper((authorization_code COLLATE "C")), '0'::text)) WHERE (authorization_code IS NOT NULL);

CREATE INDEX sales_by_id ON sales USING btree (id);

CREATE INDEX sales_by_nsu ON sales USING btree (ltrim(upper((nsu COLLATE "C")), '0'::text)) WHERE (nsu IS NOT NULL);

CREATE INDEX sales_by_tid ON sales USING btree (ltrim(upper(tid), '0'::text));

CREATE INDEX sales_charged_back ON sales USING btree (charged_back_at) WHERE (charged_back_at IS NOT NULL);

CREATE INDEX statement_lines_by_day ON statement_lines USING btree (day) WHERE (day IS NOT NULL);

CREATE INDEX unsettled_by_day ON unsettled_movements USING btree (day);

CREATE INDEX unsettled_by_request ON unsettled_movements USING btree (request_id);

CREATE INDEX uploads_by_statement ON uploads USING btree (statement_id);

CREATE INDEX uploads_unfinished ON uploads USING btree (received_at) WHERE (state = ANY (ARRAY['waiting'::text, 'applying'::text]));

CREATE TRIGGER authorized_only_while_open BEFORE UPDATE ON payments FOR EACH ROW WHEN (((new.state = 'authorized'::text) AND (old.state <> ALL (ARRAY['authorizing'::text, 'ambiguous'::text, 'authorized'::text])) AND (NOT has_unrecorded_sale(old.id)))) EXECUTE FUNCTION refuse_transition();

CREATE TRIGGER captured_only_once BEFORE UPDATE ON payments FOR EACH ROW WHEN ((((new.state = 'capturing'::text) AND ((old.state <> ALL (ARRAY['authorized'::text, 'capturing'::text])) OR (new.capturing_at >= new.capture_by))) OR ((old.capture_cents IS NOT NULL) AND (new.capture_cents IS DISTINCT FROM old.capture_cents)))) EXECUTE FUNCTION refuse_transition();

CREATE TRIGGER charge_ends_only_in_refund BEFORE UPDATE ON payments FOR EACH ROW WHEN ((((old.state = 'confirmed'::text) AND (new.state <> ALL (ARRAY['confirmed'::text, 'refunding'::text])) AND ((new.state <> 'refunded'::text) OR (new.refunding_at IS NULL))) OR ((old.state = 'refunded'::text) AND (new.state <> 'refunded'::text)))) EXECUTE FUNCTION refuse_transition();

CREATE TRIGGER charged_only_from_pending BEFORE UPDATE ON payments FOR EACH ROW WHEN (((new.state = 'authorizing'::text) AND (old.state <> ALL (ARRAY['pending'::text, 'authorizing'::text])))) EXECUTE FUNCTION refuse_transition();

CREATE TRIGGER confirmed_only_while_open BEFORE UPDATE ON payments FOR EACH ROW WHEN (((new.state = 'confirmed'::text) AND (old.state <> ALL (ARRAY['authorized'::text, 'capturing'::text, 'confirmed'::text])) AND ((old.state <> ALL (ARRAY['authorizing'::text, 'ambiguous'::text])) OR (new.confirmed_at >= new.resolve_by)) AND (NOT has_unrecorded_sale(old.id)))) EXECUTE FUNCTION refuse_transition();

CREATE TRIGGER delivered_is_final BEFORE UPDATE ON orders FOR EACH ROW WHEN (((old.state = 'delivered'::text) AND (old.delivered_by <> 'operator'::text) AND (new.state <> 'delivered'::text) AND (old.missing_since IS NULL) AND (new.resends = old.resends))) EXECUTE FUNCTION refuse_transition();

CREATE TRIGGER derive_changed_terms AFTER UPDATE OF purchase_id, request_id, customer_name, customer_tax_id, customer_email, metadata ON payments FOR EACH ROW EXECUTE FUNCTION derive_payment_terms();

CREATE TRIGGER derive_terms AFTER INSERT OR DELETE ON payments FOR EACH ROW EXECUTE FUNCTION derive_payment_terms();

CREATE TRIGGER kept_is_not_refunded AFTER INSERT ON refunds FOR EACH ROW WHEN ((NOT new.is_partial)) EXECUTE FUNCTION refuse_refund_of_kept_sale();

CREATE TRIGGER kept_is_not_refunded AFTER UPDATE ON sales FOR EACH ROW WHEN ((new.kept AND (NOT old.kept))) EXECUTE FUNCTION refuse_refund_of_kept_sale();

CREATE TRIGGER made_only_once BEFORE UPDATE ON calls FOR EACH ROW WHEN (((old.id <> new.id) OR ((new.state = 'out'::text) AND (old.state <> ALL (ARRAY['due'::text, 'out'::text]))))) EXECUTE FUNCTION refuse_transition();

CREATE TRIGGER pending_only_if_never_sent BEFORE UPDATE ON payments FOR EACH ROW WHEN (((new.state = 'pending'::text) AND (old.state <> ALL (ARRAY['pending'::text, 'authorizing'::text])))) EXECUTE FUNCTION refuse_transition();

CREATE TRIGGER sent_only_from_queue BEFORE UPDATE ON orders FOR EACH ROW WHEN (((new.state = 'sending'::text) AND (old.state <> ALL (ARRAY['queued'::text, 'sending'::text])))) EXECUTE FUNCTION refuse_transition();

CREATE TRIGGER sent_only_while_capturing AFTER INSERT OR UPDATE ON calls FOR EACH ROW WHEN (((new.kind = 'capture'::text) AND (new.state = 'out'::text))) EXECUTE FUNCTION require_capturing();

CREATE TRIGGER tally_added AFTER INSERT ON orders REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION tally_orders();

CREATE TRIGGER tally_added AFTER INSERT ON payments REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION tally_payments();

CREATE TRIGGER tally_deleted AFTER DELETE ON orders FOR EACH ROW EXECUTE FUNCTION tally_orders();

CREATE TRIGGER tally_deleted AFTER DELETE ON payments FOR EACH ROW EXECUTE FUNCTION tally_payments();

CREATE TRIGGER tally_moved AFTER UPDATE ON orders FOR EACH ROW WHEN (((old.state <> new.state) OR (old.unsent IS DISTINCT FROM new.unsent))) EXECUTE FUNCTION tally_orders();

CREATE TRIGGER tally_moved AFTER UPDATE ON payments FOR EACH ROW WHEN ((old.state <> new.state)) EXECUTE FUNCTION tally_payments();

CREATE TRIGGER unsettled_has_call AFTER UPDATE ON orders FOR EACH ROW WHEN (((new.state <> old.state) AND (new.state = ANY (ARRAY['queued'::text, 'sending'::text, 'ambiguous'::text, 'escalated'::text])))) EXECUTE FUNCTION require_open_call();

CREATE TRIGGER unsettled_has_call AFTER UPDATE ON payments FOR EACH ROW WHEN (((new.state <> old.state) AND (new.state = ANY (ARRAY['pending'::text, 'authorizing'::text, 'ambiguous'::text, 'escalated'::text, 'authorized'::text, 'capturing'::text])))) EXECUTE FUNCTION require_open_call();

CREATE TRIGGER written_with_revision BEFORE UPDATE ON orders FOR EACH ROW WHEN ((new.revision = old.revision)) EXECUTE FUNCTION refuse_old_process();

CREATE TRIGGER written_with_revision BEFORE UPDATE ON payments FOR EACH ROW WHEN (((new.revision = old.revision) AND (new.state <> old.state))) EXECUTE FUNCTION refuse_old_process();

ALTER TABLE ONLY findings
    ADD CONSTRAINT findings_upload_id_fkey FOREIGN KEY (upload_id) REFERENCES uploads(id) ON DELETE CASCADE;

ALTER TABLE ONLY poll_items
    ADD CONSTRAINT poll_items_poll_id_fkey FOREIGN KEY (poll_id) REFERENCES polls(id) ON DELETE CASCADE;

ALTER TABLE ONLY proof_checks
    ADD CONSTRAINT proof_checks_poll_id_fkey FOREIGN KEY (poll_id) REFERENCES polls(id) ON DELETE SET NULL;

ALTER TABLE ONLY refunds
    ADD CONSTRAINT refunds_payment_id_sale_id_fkey FOREIGN KEY (payment_id, sale_id) REFERENCES sales(payment_id, id);

ALTER TABLE ONLY sales
    ADD CONSTRAINT sales_payment_id_fkey FOREIGN KEY (payment_id) REFERENCES payments(id);

ALTER TABLE ONLY upload_chunks
    ADD CONSTRAINT upload_chunks_upload_id_fkey FOREIGN KEY (upload_id) REFERENCES uploads(id) ON DELETE CASCADE;
