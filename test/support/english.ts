// Words that are English and not Portuguese. "a", "as", "do", "no", "for", "status" and their like are both.
const ENGLISH = new Set(
  `about above accepted acquirer action actions add after again ago alert all already ambiguous amount an and another answer
  answered any applied apply archive are ask asked asking at audit authorizing back backfill backlog be because been before being
  between both business but by call called calls came can cancel cancelled cannot captured card cents change changed changes
  characters charge charged charges check clear clock close closed code codes column confirm confirmed connect connection
  connector copy could created customer cut daily database day days deadline declined delivered details did dismiss dismissed
  dispatch divergence does done doubt download due duplicate each empty end ended enqueue entered erase erased error escalated
  event events every exist expected export failed fetch field file files find finish first fleet floor forbidden found from
  full gate gave get give given go goes gone got had hand has have header held here hold home hour hours how if in inbox input
  insert inserted invalid is it items its job jobs keep kept key kind known larger last late left limit line list listed locked
  logout look lookup lost made make many mark marked may message minutes mismatch missing must name needs never new next nobody
  none not nothing now null number object of off old on once one only open opened operator or order orders other our out over
  overdue owed page paid password paused pay payment payments pending person please poll problem product purchase query queue
  queued queues rate read reading reason received record recorded refund refunded refunding refunds refused rejected release
  released request required resend restore result retry role roles row ruler run running sale sales same save say search see
  seen send sending sent server session set shop should show shown shows sign since small so state statement statements still
  stock stored string stuck such sweep take taken than that the their them then there these they this time timeout to today too
  trial try twice two type unavailable undefined under undo unknown unpaid unreadable until up upload user value version viewer
  void voids wait waiting was watchdog we were what when where whether which while who whole why will with without work worker
  workers would write wrong yes yet you your`.split(/\s+/),
);

/** Names that an operator must type or look for as they are. */
const NAMES = [
  /https?:\/\/\S+/g,
  // Settings, Node's error codes, and commands.
  /\b[A-Z]+(_[A-Z0-9]+)+\b/g,
  /\bvigia [a-z-]+/g,
  /--[a-z-]+/g,
  // An alert channel.
  /\balert-[a-z]+-[0-9a-f]{8}\b/g,
  /Idempotency-Key|\{ request: .* \} \}|\{ rejected:|call\(\)/g,
  // The roles of processes and of people, and queues, after the word that says what they are.
  /\b(papel|papéis|filas?|processos?)( de| para)?:? "?[a-z-]+"?((, | e | ou )"?(dispatch|payments|refund|orders|viewer|[a-z]+-inquire)"?)*/gi,
];

/** The sentences of a text that hold English, each after its English words. `outside` are other systems' own words. */
export function englishIn(text, outside = []) {
  const own = [...outside, ...NAMES].reduce((rest, words) => rest.replaceAll(words, ' '), text);
  return [...new Set(own.split(/ \| |\. |\n/))].flatMap((sentence) => {
    const words = sentence.match(/[\p{L}\p{N}]+/gu)?.filter((word) => ENGLISH.has(word.toLowerCase())) ?? [];
    return words.length > 0 ? `[${words.join(' ')}] ${sentence.trim()}` : [];
  });
}

const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"' };

/** All that a person reads or hears on a page. A `pre` or a `code` holds what another system sent or got, or a name. */
export function textOf(html) {
  const page = html.replace(/<(pre|code|script|style)\b[^]*?<\/\1>/g, ' ');
  const spoken = [...page.matchAll(/ (?:placeholder|aria-label|title|alt)="([^"]*)"/g)];
  return [page.replace(/<[^>]*>/g, ' | '), ...spoken.map(([, words]) => words)]
    .join(' | ')
    .replace(/&(\w+);/g, (_, name) => ENTITIES[name])
    .replace(/(\s*\|\s*)+/g, ' | ');
}
