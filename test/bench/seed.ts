const FIRST_NAMES =
  'Maria José Ana João Antônio Francisco Carlos Paulo Pedro Lucas Luiz Marcos Luís Gabriel Rafael Francisca Daniel Marcelo Bruno Eduardo Felipe Raimundo Rodrigo Antônia Manoel Mateus André Fernando Fábio Leonardo Gustavo';
const SURNAMES =
  'Silva Santos Oliveira Souza Rodrigues Ferreira Alves Pereira Lima Gomes Costa Ribeiro Martins Carvalho Almeida Lopes Soares Fernandes Vieira Barbosa Rocha Dias Nascimento Andrade Moreira Nunes Marques Machado Mendes Freitas Cardoso Ramos Gonçalves Santana Teixeira';

/** SQL for one of the words, by `n`. The first comes up in about a sixth of the rows, and the last in one of 70. */
function oneOf(words, salt) {
  const list = words.split(' ');
  return `('{${list.join()}}'::text[])[1 + floor(${list.length} * power((hashint4(n + ${salt}) & 65535) / 65536.0::float8, 2))::int]`;
}

/** SQL for a name. Only three old rows are a Zózimo, and the oldest twentieth are all of the Antiga family. */
export const VARIED_NAME = `concat_ws(' ', case when n in (70, 700, 1700) then 'Zózimo' else ${oneOf(FIRST_NAMES, 0)} end,
  ${oneOf(SURNAMES, 10_000_000)}, case when n <= $1::int / 20 then 'Antiga' else ${oneOf(SURNAMES, 20_000_000)} end)`;

/** Confirmed payments with their sales, made in Postgres. Number `n` has request id `VG` and `n` in 18 digits. */
export async function seedPayments(cluster, { count, since, spanSeconds, name = "'Cliente Exemplo ' || n" }) {
  await cluster.sql(
    `with made as (
      insert into payments (id, idempotency_key, content_hash, purchase_id, request_id, amount_cents, installments, customer_name,
        items, state, accepted_at, resolve_by, confirmed_at, ambiguous_at, settled_by)
      select (lpad(to_hex(n), 8, '0') || '-0000-4000-8000-000000000000')::uuid, 'key-' || n, '', 'cart-' || n, 'VG' || lpad(n::text, 18, '0'), 129900, 1,
        ${name}, '[]', 'confirmed', at, at + interval '30 minutes', at,
        case when n % 500 = 0 then at end, case when n % 500 = 0 then 'inquiry' end
      from generate_series(1, $1::int) as n,
        lateral (select $2::timestamptz + (n - 1) * interval '1 second' * $3::float8 / $1::int as at) as moment
      returning id, request_id, accepted_at),
    called as (
      insert into calls (subject, kind, state, id, system, sent_at, ended_at, outcome, verdict)
      select id, 'sale', 'closed', request_id, 'cielo', accepted_at, accepted_at, 'sale', 'found' from made)
    insert into sales (payment_id, id, tid, amount_cents, status, was_charged, kept)
    select id, id::text, 'T' || substr(request_id, 3), 129900, 'charged', true, true from made`,
    count,
    since,
    spanSeconds,
  );
  await cluster.sql('vacuum analyze');
}

/** Copies of one delivered order, over the last 420 days, each with its own code, customer, search words and history. */
export async function seedOrders(cluster, template, { count }) {
  const kept = 'state, paid, total_cents, order_created_at, delivered_at, delivered_by';
  const copyOf = (column) =>
    `replace(replace(${column}::text, 'Cliente Exemplo ' || $2, customer), $2, (100000000 + n)::text)`;
  await cluster.sql(
    `with made as (
      insert into orders (code, first_seen_at, facts, baseline, sent_body, ${kept})
      select (100000000 + n)::text, now() - interval '420 days' * (1 - n::float8 / $1::int),
        ${copyOf('facts')}::json, ${copyOf('baseline')}::json, ${copyOf('sent_body')}, ${kept}
      from orders, generate_series(1, $1::int) as n, lateral (select ${VARIED_NAME} as customer) as named where code = $2
      returning seq, code, facts),
    called as (
      insert into calls (subject, kind, state, id, sent_at, ended_at, outcome, verdict, verdict_at)
      select code, kind, state, id, sent_at, ended_at, outcome, verdict, verdict_at from made, calls where subject = $2),
    indexed as (insert into order_terms select seq, search_terms(array[code], facts #>> '{content,claims,0,value,customer,name}') from made)
    insert into history (entity, subject, at, from_state, to_state, cause)
    select entity, made.code, at, from_state, to_state, cause from made, history where subject = $2`,
    count,
    template,
  );
  await cluster.sql('vacuum analyze');
}

/** Actions on the seeded orders over the last 420 days. Five operators share them, and `rare` made only the first three. */
export async function seedAudit(cluster, count) {
  await cluster.sql(
    `insert into history (entity, subject, at, from_state, to_state, cause, detail, operator)
    select 'order', (100000000 + n)::text, now() - interval '420 days' * (1 - n::float8 / $1::int), 'rejected', 'queued', 'enqueue',
      'The product was added to the ERP', case when n <= 3 then 'rare' else 'operator-' || n % 5 end
    from generate_series(1, $1::int) as n`,
    count,
  );
  await cluster.sql('vacuum analyze history');
}

/** Processed webhooks, spread over the last 80 days. Their bodies are short, since no old one is read again. */
export async function seedInbox(cluster, count) {
  await cluster.sql(
    `insert into inbox (id, source, received_at, body, state)
    select (lpad(to_hex((1000 * extract(epoch from at))::bigint), 12, '0') || '7000' || substr(md5(random()::text), 1, 16))::uuid, 'webhook', at, repeat('x', 200)::bytea, 'done'
    from generate_series(1, $1::int) as n, lateral (select now() - interval '80 days' * (1 - n::float8 / $1::int) as at) as moment`,
    count,
  );
  await cluster.sql('vacuum analyze inbox');
}
