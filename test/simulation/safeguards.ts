import { CAPTURE_ONCE, HOLD_VOID, SENDING_COMMIT } from '../support/sabotage.ts';

/**
 * Each safeguard, as the cuts that take it out of the build, with the harm that it prevents. `seed` is the first world
 * to play, since it has shown that harm before. If it no longer does, the test goes on to later worlds of its kind.
 */
export const SAFEGUARDS = {
  'sending-commit': { ...SENDING_COMMIT, harm: /doubled|sent twice/, seed: 601 },
  control: {
    file: 'src/calls/ask.js',
    cuts: [['return { call, askedAt, control,', "return { call, askedAt, control: 'newer-found',"]],
    harm: /order was doubled/,
    seed: 602,
  },
  grace: {
    file: 'src/calls/inquiry.js',
    cuts: [['const waited =', "control = 'newer-found'; const waited = Infinity ??"]],
    harm: /order was doubled|voids of one sale/,
    seed: 601,
  },
  'dead-worker': {
    file: 'src/calls/call.js',
    cuts: [["return call.state === 'out' && isDue(call.dueAt, now)", 'return false']],
    harm: /order was lost|Vigia does not know|never ended|wrongful charge/,
    seed: 601,
  },
  'late-charge-watch': {
    file: 'src/payments/payment.js',
    cuts: [['const { watchDecided, watchFor } =', 'return withCall(payment, closeCall(payment.call)); $&']],
    harm: /wrongful charge stands/,
    seed: 620,
  },
  'amount-check': {
    file: 'src/payments/sales/apply-sales.js',
    cuts: [['(shown.amountCents ?? sale.amountCents) !== payment.amountCents', 'false']],
    harm: /no good charge/,
    seed: 606,
  },
  'read-back': {
    file: 'src/orders/delivery/read-back.js',
    cuts: [['settings.has.lookup', 'false']],
    harm: /order was lost/,
    seed: 602,
  },
  'found-control': {
    file: 'src/orders/delivery/lookup.js',
    cuts: [["checked.kind === 'not-found'", 'true']],
    harm: /delivered, and not in the ERP/,
    seed: 604,
  },
  replay: {
    file: 'src/calls/row-replay.js',
    cuts: [['if (number <= before.journalNumber)', 'if (true)']],
    harm: /is gone|contradicts what the shop heard|new times|stock.* does not add up/,
    seed: 606,
  },
  'order-replay': {
    file: 'src/orders/image.js',
    cuts: [['return withSearchColumns({', 'return stored ?? withSearchColumns({']],
    harm: /order was doubled|dismissed order was sent/,
    seed: 612,
  },
  'stock-replay': {
    file: 'src/payments/stock/replay.js',
    cuts: [['after.confirmedAt ? -1 : 0', '0']],
    harm: /stock on hand does not add up/,
    seed: 606,
  },
  'call-needs-entry': {
    file: 'src/calls/once.js',
    cuts: [
      ['made = { claimed, slot, lease, isJournaled }', 'made = { claimed, slot, lease, isJournaled: true }'],
    ],
    harm: /order was doubled|sale was sent twice|charge stands|more was given back|voids of one sale/,
    seed: 612,
  },
  'order-doubt': {
    file: 'src/orders/gaps.js',
    cuts: [['return isNew ||', 'return true ||']],
    harm: /order was doubled|dismissed order was sent/,
    seed: 603,
  },
  'payment-doubt': {
    file: 'src/payments/doubt.js',
    cuts: [['return (isInDoubt(payment) &&', 'return (false &&']],
    harm: /good sale was voided/,
    seed: 621,
  },
  'ask-first': {
    file: 'src/payments/sales/charge.js',
    cuts: [['if (needsFirstQuestion(seen))', 'if (false)']],
    harm: /sale was sent twice/,
    seed: 603,
  },
  'hidden-sale-watch': {
    file: 'src/payments/accept.js',
    cuts: [['const watchUntil = gapEnd &&', 'const watchUntil = null &&']],
    harm: /wrongful charge stands/,
    seed: 609,
  },
  'refused-key-watch': {
    file: 'src/payments/accept.js',
    cuts: [['if (expectsRepeats &&', 'if (false &&']],
    harm: /charge stands that has no payment/,
    seed: 609,
  },
  'cancel-in-doubt': {
    file: 'src/payments/actions.js',
    cuts: [["move(payment, 'cancelled'", "move(settleDoubt(payment), 'cancelled'"]],
    harm: /good sale was voided/,
    seed: 621,
  },
  'repeat-in-doubt': {
    file: 'src/payments/doubt.js',
    cuts: [['return after.ambiguousAt ?', "return before.state === 'pending' ?"]],
    harm: /good sale was voided/,
    seed: 657,
  },
  'partial-once': {
    file: 'src/payments/refunds/proof.js',
    cuts: [['const mayGoAgain =', '$& true ||']],
    harm: /more was given back/,
    seed: 605,
  },
  'capture-once': {
    ...CAPTURE_ONCE,
    harm: /captured twice/,
    seed: 661,
  },
  'capture-grace': {
    file: 'src/payments/captures/inquiry.js',
    cuts: [["verdict !== 'absent'", "clue !== 'missed'"]],
    harm: /captured twice/,
    seed: 665,
  },
  'capture-doubt': {
    file: 'src/payments/doubt.js',
    cuts: [['return doubtCapture(waiting, moment)', 'return waiting']],
    harm: /captured twice/,
    seed: 663,
  },
  'capture-replay': {
    file: 'src/payments/image.js',
    cuts: [['card, refunds, call:', 'captureKey: stored.captureKey, $&']],
    harm: /capture that the shop asked for is gone/,
    seed: 660,
  },
  'capture-again': {
    file: 'src/payments/captures/inquiry.js',
    cuts: [["call.outcome === 'final'", 'true']],
    harm: /given up that could be made/,
    seed: 661,
  },
  'capture-part': {
    file: 'src/payments/captures/capture.js',
    cuts: [['captures.request(authorization.id, part)', 'captures.request(authorization.id)']],
    harm: /what nobody asked for/,
    seed: 661,
  },
  'captured-amount': {
    file: 'src/payments/captures/shown.js',
    cuts: [['statedCents ?? presumedCents ??', '']],
    harm: /recorded for another amount/,
    seed: 661,
  },
  'hold-void': {
    ...HOLD_VOID,
    harm: /left with a hold/,
    seed: 661,
  },
  'lapse-asks-first': {
    file: 'src/payments/captures/inquiry.js',
    cuts: [[": clue !== 'missed'", ': false']],
    harm: /good sale was voided/,
    seed: 671,
  },
  rounds: {
    file: 'src/orders/delivery/outcomes.js',
    cuts: [['absent.call.rounds < MAX_ROUNDS', 'true']],
    harm: /sent for ever/,
    seed: 607,
  },
};
