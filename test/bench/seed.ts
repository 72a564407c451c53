/** Confirmed payments with their sales, made in Postgres. Number `n` has request id `VG` and `n` in 18 digits. */
export async function seedPayments(cluster, { from = 1, count, since, spanSeconds }) {
  await cluster.sql(
    `with made as (
      insert into payments (id, idempotency_key, content_hash, purchase_id, request_id, amount_cents, installments, customer_name,
        items, state, accepted_at, resolve_by, sent_at, confirmed_at, has_sale, ambiguous_at, settled_by)
      select (lpad(to_hex(n), 8, '0') || '-0000-4000-8000-000000000000')::uuid, 'key-' || n, '', 'cart-' || n, 'VG' || lpad(n::text, 18, '0'), 129900, 1,
        'Cliente Exemplo ' || n, '[]', 'confirmed', at, at + interval '30 minutes', at, at, true,
        case when n % 500 = 0 then at end, case when n % 500 = 0 then 'inquiry' end
      from generate_series($1::int, $1::int + $2::int - 1) as n,
        lateral (select $3::timestamptz + (n - $1::int) * interval '1 second' * $4::float8 / $2::int as at) as moment
      returning id, request_id)
    insert into sales (payment_id, id, tid, amount_cents, status, was_charged, kept, voids)
    select id, id::text, 'T' || substr(request_id, 3), 129900, 'charged', true, true, 0 from made`,
    from,
    count,
    since,
    spanSeconds,
  );
  await cluster.sql('vacuum analyze');
}
