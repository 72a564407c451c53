const line = (row) =>
  `    ${Object.values(row)
    .map((value) => value?.toISOString?.() ?? value ?? '-')
    .join('  ')}`;

/** What Vigia and the acquirer know of an order, a payment or a sale, among the faults. The stores go when the run ends. */
export async function dossierOf({ sql, cielo }, finding, { timeline, shop }) {
  const subject = /^(?:payment|deadline|order) ([\w-]+)/.exec(finding)?.[1] ?? finding;
  const [payment] = await sql(
    'select id, request_id from payments where $1 in (id::text, request_id) or id in (select payment_id from sales where id = $1)',
    String(subject),
  );
  const history = await sql(
    'select at, to_state, cause, detail, operator from history where subject = $1 order by id',
    payment?.id ?? String(subject),
  );
  const calls = cielo.calls.filter(
    ({ key, kind }) => payment && key === payment.request_id && kind !== 'query',
  );
  const told = shop.told.get(payment?.id ?? subject);
  return [
    ...history,
    ...(told
      ? [{ at: new Date(told.askedAt), what: 'the shop asked, and was answered at', to: new Date(told.at) }]
      : []),
    ...calls.map(({ at, kind }) => ({ at: new Date(at), what: `Cielo got a ${kind}` })),
    ...timeline.map(({ name, from, to }) => ({
      at: new Date(from),
      what: `FAULT ${name}, until`,
      to: new Date(to),
    })),
  ]
    .toSorted((a, b) => a.at - b.at)
    .map(line)
    .join('\n');
}
