import { hash } from 'node:crypto';
import { type Content, isFull, type Observation, type Source } from '../ports/observation.ts';

/** All that PIED has shown of one order. The same observations give the same facts, in any order. */
export interface Facts {
  content: Register<Content>;
  /** The newest full observation, once thin ones have taken its place among the claims. */
  lastFull?: Claim<Content>;
  /** Only from observations that state the payment. */
  paid: Register<boolean>;
  orderCreated: number | null;
  seenUnpaid: boolean;
  /** The latest of PIED's own times at which it was shown paid, whatever has superseded that. */
  paidAsOf: number;
  /** The latest time at which it is known to have been unpaid. */
  unpaidAsOf?: number;
  firstSeenPaid: { at: number; source: Source } | null;
}

/**
 * The claims that could still win, best first. A fetch supersedes by arrival while claims rank by
 * version, so a lesser claim that arrived later is kept: a fetch may yet remove the one above it.
 */
interface Register<Value> {
  /** When the latest fetch began. */
  fetchedAt: number;
  claims: Claim<Value>[];
}

interface Claim<Value> {
  value: Value;
  version: number;
  /** Whether the version is PIED's own, rather than our clock's. */
  dated: boolean;
  full: boolean;
  hash: string;
  seenAt: number;
  source: Source;
  eventId: string;
}

/**
 * Bounds the row when updates arrive newest first. A seventh claim would matter only if an older fetch, still
 * in the inbox, removed all six above it.
 */
const MAX_CLAIMS = 6;

const NOTHING: Facts = {
  content: { fetchedAt: 0, claims: [] },
  paid: { fetchedAt: 0, claims: [] },
  orderCreated: null,
  seenUnpaid: false,
  paidAsOf: 0,
  firstSeenPaid: null,
};

export function merge(known: Facts | null, observation: Observation): Facts {
  const facts = known ?? NOTHING;
  const { content, paid, seenAt, source, eventId, lastUpdate, orderCreated } = observation;
  const stamp = {
    version: Math.min(lastUpdate ?? seenAt, seenAt),
    dated: lastUpdate !== null && lastUpdate <= seenAt,
    full: isFull(content),
    hash: hashOf(paid, content),
    seenAt,
    source,
    eventId,
  };
  const claim = { ...stamp, value: content };
  const register = trimmed(
    admit(facts.content, claim, () => true),
    () => '',
  );
  const lastFull = newestFullOf([facts.lastFull, ...facts.content.claims, claim]);
  return {
    content: register,
    ...(lastFull && !register.claims.some((kept) => byRank(kept, lastFull) === 0) && { lastFull }),
    paid:
      paid === null
        ? facts.paid
        : trimmed(admit(facts.paid, { ...stamp, value: paid }, leavesNoDoubt), sideOf),
    // The earliest, which is the one that the fences would refuse first.
    orderCreated:
      orderCreated === null ? facts.orderCreated : Math.min(orderCreated, facts.orderCreated ?? orderCreated),
    seenUnpaid: facts.seenUnpaid || paid === false,
    paidAsOf: Math.max(facts.paidAsOf, paid && stamp.dated ? stamp.version : 0),
    unpaidAsOf: Math.max(facts.unpaidAsOf ?? 0, paid === false ? asOf(stamp) : 0),
    firstSeenPaid: paid ? firstOf(facts.firstSeenPaid, { at: seenAt, source }) : facts.firstSeenPaid,
  };
}

function hashOf(paid: boolean | null, content: Content | null): string {
  return hash('sha1', JSON.stringify([paid, content]), 'base64url');
}

/** Rewrites every version of the content. The hashes are made anew, since what they were made from could be guessed. */
export function withContent(facts: Facts, rewrite: (content: Content) => Content): Facts {
  const rewritten = (claim: Claim<Content>): Claim<Content> => {
    const value = rewrite(claim.value);
    return { ...claim, value, hash: hashOf(null, value) };
  };
  const { content, paid, lastFull } = facts;
  return {
    ...facts,
    content: { ...content, claims: content.claims.map(rewritten) },
    paid: { ...paid, claims: paid.claims.map((claim) => ({ ...claim, hash: hashOf(claim.value, null) })) },
    ...(lastFull && { lastFull: rewritten(lastFull) }),
  };
}

/** Claims that disagree about payment are both kept unless PIED's own clock orders them, so that the doubt shows. */
function leavesNoDoubt(better: Claim<boolean>, lesser: Claim<boolean>): boolean {
  if (better.dated !== lesser.dated) return false;
  return better.value === lesser.value || (better.dated && better.version !== lesser.version);
}

/** The best claims of each side are kept, so that trimming hides no doubt about the payment. */
function sideOf({ value, dated }: Claim<boolean>): string {
  return `${value} ${dated}`;
}

function trimmed<Value>(
  register: Register<Value>,
  groupOf: (claim: Claim<Value>) => string,
): Register<Value> {
  const { claims } = register;
  if (claims.length <= MAX_CLAIMS) return register;
  const counts = new Map<string, number>();
  const isKept = (claim: Claim<Value>): boolean => {
    const count = (counts.get(groupOf(claim)) ?? 0) + 1;
    counts.set(groupOf(claim), count);
    return count <= MAX_CLAIMS;
  };
  return { ...register, claims: claims.filter(isKept) };
}

function admit<Value>(
  register: Register<Value>,
  claim: Claim<Value>,
  replaces: (better: Claim<Value>, lesser: Claim<Value>) => boolean,
): Register<Value> {
  const fetchedAt = Math.max(register.fetchedAt, claim.source === 'fetch' ? claim.seenAt : 0);
  const ranked = [...register.claims, claim]
    .filter(({ seenAt, source }) => seenAt > fetchedAt || (seenAt === fetchedAt && source === 'fetch'))
    .sort(byRank);
  const outlives = (better: Claim<Value>, lesser: Claim<Value>): boolean =>
    better.seenAt >= lesser.seenAt && replaces(better, lesser);
  const claims = ranked.filter(
    (lesser, rank) => !ranked.slice(0, rank).some((better) => outlives(better, lesser)),
  );
  return { fetchedAt, claims };
}

/** The newer comes first, and at the same time a full one before a thin one. The rest only makes the order total. */
function byRank<Value>(a: Claim<Value>, b: Claim<Value>): number {
  return (
    b.version - a.version ||
    Number(b.full) - Number(a.full) ||
    compare(a.hash, b.hash) ||
    b.seenAt - a.seenAt ||
    Number(b.source === 'fetch') - Number(a.source === 'fetch') ||
    compare(a.eventId, b.eventId)
  );
}

function firstOf(a: Facts['firstSeenPaid'], b: NonNullable<Facts['firstSeenPaid']>): Facts['firstSeenPaid'] {
  return a && (a.at - b.at || compare(a.source, b.source)) < 0 ? a : b;
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

/** The newest observation's claim. Facts are only ever made by `merge`, so there is one. */
export function newest(facts: Facts): Claim<Content> {
  return facts.content.claims[0] as Claim<Content>;
}

/** The newest observation that has the billed party and product codes, if any has. */
export function newestFull(facts: Facts): Claim<Content> | undefined {
  return newest(facts).full ? newest(facts) : newestFullOf([facts.lastFull, ...facts.content.claims]);
}

/** An answer to our own question shows the order as it stood when we asked. */
function asOf({ source, version, seenAt }: Omit<Claim<unknown>, 'value'>): number {
  return source === 'webhook' ? version : seenAt;
}

function newestFullOf(claims: readonly (Claim<Content> | undefined)[]): Claim<Content> | undefined {
  return claims
    .filter((claim): claim is Claim<Content> => claim?.full === true)
    .sort((a, b) => asOf(b) - asOf(a) || byRank(a, b))[0];
}

export function isPaid(facts: Facts): boolean {
  return facts.paid.claims[0]?.value ?? false;
}

/** Whether observations disagree about the payment, and PIED's own clock does not put the winner last. */
export function isPaymentDisputed(facts: Facts): boolean {
  const [winner, ...others] = facts.paid.claims;
  if (!winner) return false;
  // PIED's API can lag behind its webhook.
  if (!winner.value && winner.dated && winner.version < facts.paidAsOf) return true;
  // Webhooks overtake each other. An answer to our own question cannot show a payment before it happens.
  const mayBeLate = !winner.value || winner.source === 'webhook';
  return others.some(
    (other) =>
      other.value !== winner.value &&
      (other.version === winner.version || (mayBeLate && !(other.dated && winner.dated))),
  );
}

/** Paid before Vigia was looking: the first poll or a backfill was the first to show it so. */
export function isBacklog(facts: Facts): boolean {
  return facts.firstSeenPaid?.source === 'backfill';
}

/** What an operator's word about an order is weighed against. */
export interface Shown {
  paid: boolean;
  removed: boolean;
}

export function shownIn(facts: Facts): Shown {
  return { paid: isPaid(facts), removed: newest(facts).value.removed };
}
