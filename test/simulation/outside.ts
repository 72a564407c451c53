// Models of an ERP that only inserts and an acquirer that is not idempotent, as ports. A request is a
// function that acts on the model, and the network decides what becomes of it.

const [SECOND, MINUTE] = [1000, 60_000];

/** Loses requests and answers, delays both, and at times refuses or fails everything sent to one system. */
export function createNetwork({ clock, random, isCalm, counts }) {
  const outages = new Map();
  const unknown = { kind: 'unknown', reason: 'no answer in time' };

  async function network({ system, act, onWrite }, { writeBy, endBy }) {
    if (clock.time() > writeBy) return { kind: 'never-left', reason: 'too late to send' };
    onWrite?.();
    const outage = outages.get(system);
    const usual = isCalm()
      ? 'fine'
      : pick(random, { 'lost-request': 0.05, 'lost-answer': 0.07, refused: 0.02, slow: 0.03 }, 'fine');
    const fate = outage?.until > clock.time() ? outage.fate : usual;
    if (fate === 'refused') return { kind: 'never-left', reason: 'ECONNREFUSED' };

    // A slow request may take effect well after its caller has given up.
    const arrivesAt = clock.time() + Math.ceil(fate === 'slow' ? 60 * SECOND * random() : 300 * random());
    if (fate === 'fine' || (fate === 'slow' && arrivesAt < endBy)) {
      await clock.sleep(arrivesAt - clock.time());
      return { kind: 'answered', ...act() };
    }
    counts.losses++;
    if (fate !== 'lost-request') clock.at(arrivesAt, act);
    await clock.sleep(endBy - clock.time());
    return unknown;
  }

  function beginOutage(
    system = ['inserts', 'lookups', 'sales', 'queries', 'voids'][Math.floor(5 * random())],
    fate = ['refused', 'lost-request', 'lost-answer'][Math.floor(3 * random())],
  ) {
    outages.set(system, { fate, until: clock.time() + 40 * MINUTE * random() ** 2 });
  }

  return { network, beginOutage };
}

/** One of the keys, by its chance, or else `otherwise`. */
export function pick(random, chances, otherwise) {
  let roll = random();
  for (const [key, chance] of Object.entries(chances)) {
    roll -= chance;
    if (roll < 0) return key;
  }
  return otherwise;
}

const wordsOf = (outcome) => ({ kind: outcome.kind, words: outcome.reason });

/**
 * `lookup` is `none`, `blind` (a wrong URL, where all is 404), `credulous` (all is 200) or `lagging`.
 * It lags by up to the grace,
 * the same for every order, which is as much as docs/orders/erp.md allows.
 */
export function createErp(world, lookup) {
  const { clock, random, settings } = world;
  const ledger = new Map();
  const lag = (settings.timings.inserts.grace - MINUTE) * random();
  const troubles = new Map();

  function insert(code) {
    world.touched.add(code);
    if (troubles.get(code) === 'refused') return { result: 'rejected' };
    if (troubles.get(code) === 'poison') return { result: 'unknown' };
    // It says yes and inserts nothing, the first time.
    if (troubles.get(code) === 'swallowed' && troubles.delete(code)) return { result: 'inserted' };
    ledger.set(code, [...(ledger.get(code) ?? []), clock.time()]);
    return { result: 'inserted' };
  }

  async function lookUp(call, code) {
    const isVisible = (at) => lookup !== 'blind' && at + lag <= clock.time();
    const outcome = await call({
      system: 'lookups',
      act: () => ({ found: lookup === 'credulous' || (ledger.get(code) ?? []).some(isVisible) }),
    });
    if (outcome.kind !== 'answered') return { kind: 'no-answer', words: outcome.reason };
    return { kind: outcome.found ? 'found' : 'not-found' };
  }

  const port = {
    id: 'erp',
    limit: { name: 'erp', timeout: 20 * SECOND },
    prepare: async (_, { code }) => ({
      kind: 'ready',
      shown: { body: '{}' },
      request: () => ({ system: 'inserts', act: () => insert(code) }),
    }),
    readInsert: (outcome) =>
      outcome.kind === 'answered' ? { kind: outcome.result, words: outcome.result } : wordsOf(outcome),
    ...(lookup !== 'none' && { lookUp }),
  };
  return { port, ledger, troubles };
}

const SALES = {
  denied: 0.08,
  held: 0.01,
  unfinished: 0.02,
  twice: 0.01,
  hidden: 0.02,
  cancelling: 0.01,
  'wrong-amount': 0.01,
  'wrong-answer': 0.01,
};

/** `hidesOften` is for a world with a rewind, where a sale that queries miss does the most harm. */
export function createAcquirer(world, hidesOften) {
  const { clock, random } = world;
  const [byRequest, byId] = [new Map(), new Map()];
  const lag = 2 * MINUTE * random();
  const ledgerOf = (requestId) =>
    byRequest.get(requestId) ??
    byRequest.set(requestId, { requests: [], sales: [], missedAt: [] }).get(requestId);
  const salesOf = (requestId) => ledgerOf(requestId).sales;
  const show = ({ id, requestId, amountCents, status, isCancelling, parts, capturedCents }) => ({
    capturedCents,
    voidedCents: parts.reduce((sum, part) => sum + (part.visibleAt <= clock.time() ? part.cents : 0), 0),
    id,
    requestId,
    amountCents,
    status,
    isCancelling,
    tid: id,
    words: status,
  });

  // `acceptedAt` tells a forgotten payment's sale from that of its repeat.
  function sell({ requestId, amountCents, acceptedAt, isManual }) {
    const approved = isManual ? 'held' : 'charged';
    world.touched.add(requestId);
    const story = pick(random, { ...SALES, ...(hidesOften && { hidden: 0.2 }) }, 'charged');
    const record = ledgerOf(requestId);
    record.requests.push({ acceptedAt });
    for (let count = story === 'twice' ? 2 : 1; count > 0; count--) {
      const sale = {
        id: `sale-${byId.size}`,
        requestId,
        acceptedAt,
        amountCents: story === 'wrong-amount' ? 100 : amountCents,
        status: ['denied', 'held', 'unfinished'].includes(story) ? story : approved,
        isCancelling: story === 'cancelling',
        visibleAt: clock.time() + (story === 'hidden' ? 60 * MINUTE * random() : lag),
        voidedAt: [],
        parts: [],
        isManual,
        refusal: isManual && pick(random, { unknown: 0.03, final: 0.03 }),
      };
      byId.set(sale.id, sale);
      record.sales.push(sale);
      if (story === 'unfinished') {
        clock.at(clock.time() + Math.ceil(40 * MINUTE * random()), () => {
          sale.status = random() < 0.5 ? approved : 'denied';
        });
      }
    }
    // A second sale beside one that was answered is found only by a statement, which is not simulated.
    if (story === 'twice') return { kind: 'unknown', reason: 'HTTP 502' };
    const sale = show(record.sales.at(-1));
    return { sale: story === 'wrong-answer' ? { ...sale, id: 'another', requestId: 'another' } : sale };
  }

  /** The acquirer takes one capture. It also counts those that come after one has worked, which Vigia must not rely on it to refuse. */
  function capture(id, cents) {
    const sale = byId.get(id);
    world.touched.add(sale.requestId);
    sale.isCapturedAgain ||= sale.sentCents !== undefined;
    if (sale.status !== 'held' || sale.refusal) return { result: sale.refusal ?? 'unknown' };
    sale.sentCents = cents ?? sale.amountCents;
    Object.assign(sale, { status: 'charged', capturedCents: sale.sentCents });
    return { result: 'done' };
  }

  function giveBack(id, cents) {
    const sale = byId.get(id);
    if (!sale) return world.fail(`a sale of another request was voided: ${id}`);
    world.touched.add(sale.requestId);
    // A refusal is not always plain.
    if (!world.isCalm() && random() < 0.2) return { result: random() < 0.5 ? 'refused' : undefined };
    if (cents === undefined) sale.status = 'voided';
    else
      sale.parts.push({
        cents,
        visibleAt: clock.time() + (random() < 0.1 && !world.isCalm() ? 60 * MINUTE * random() : lag),
      });
    return { result: 'done' };
  }

  function voidRequest(id, cents) {
    const onWrite = () => byId.get(id)?.voidedAt.push(clock.time());
    return { system: 'voids', act: () => giveBack(id, cents), onWrite };
  }

  const visible = (requestId, knownIds = []) =>
    salesOf(requestId).filter(({ id, visibleAt }) => visibleAt <= clock.time() || knownIds.includes(id));
  const limit = { timeout: 20 * SECOND };
  const port = {
    id: 'model',
    limits: { sale: limit, void: limit, query: { ...limit, name: 'query' } },
    voidGap: 5 * SECOND,
    saleRequest: (charge) => ({ system: 'sales', act: () => sell(charge) }),
    readSale: (outcome) =>
      outcome.kind === 'answered'
        ? { kind: 'sale', sale: outcome.sale, words: outcome.sale.status }
        : wordsOf(outcome),
    captures: {
      limit,
      authorizationLasts: () => Infinity,
      request: (id, cents) => ({ system: 'captures', act: () => capture(id, cents) }),
      read: (outcome) =>
        outcome.kind === 'answered'
          ? { kind: outcome.result, isAnswered: true, words: outcome.result }
          : wordsOf(outcome),
    },
    voidRequest,
    readVoid: (outcome) => ({ ...wordsOf(outcome), result: outcome.result }),
    async hasSale(call, requestId) {
      const outcome = await call({
        system: 'queries',
        act: () => ({ value: visible(requestId).length > 0 }),
      });
      return { ok: outcome.kind === 'answered', value: outcome.value };
    },
    async findSales(call, requestId, { undenied }) {
      function act() {
        const sales = visible(requestId, undenied).map(show);
        if (sales.length === 0) ledgerOf(requestId).missedAt.push(clock.time());
        return { sales };
      }
      const outcome = await call({ system: 'queries', act });
      return { sales: outcome.sales ?? [], failure: outcome.reason };
    },
  };
  return { port, ledgerOf, salesOf };
}
