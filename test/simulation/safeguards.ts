import { SENDING_COMMIT } from '../support/sabotage.ts';

/**
 * Each safeguard, as the cuts that take it out of the build, with the harm that it prevents. `seed` is the first world
 * to play, since it has shown that harm before. If it no longer does, the test goes on to the others.
 */
export const SAFEGUARDS = {
  'sending-commit': { ...SENDING_COMMIT, harm: /doubled|sent twice/ },
  control: {
    file: 'src/calls/ask.js',
    cuts: [['return { call, askedAt, control,', "return { call, askedAt, control: 'newer-found',"]],
    harm: /order was doubled/,
    seed: 2,
  },
  grace: {
    file: 'src/calls/inquiry.js',
    cuts: [['const waited =', "control = 'newer-found'; const waited = Infinity ??"]],
    harm: /order was doubled|voids of one sale/,
  },
  'dead-worker': {
    file: 'src/calls/call.js',
    cuts: [["return call.state === 'out' && isDue(call.dueAt, now)", 'return false']],
    harm: /order was lost|Vigia does not know|never ended|wrongful charge/,
  },
  'late-charge-watch': {
    file: 'src/payments/payment.js',
    cuts: [['const { watchDecided, watchFor } =', 'return withCall(payment, closeCall(payment.call)); $&']],
    harm: /wrongful charge stands/,
    seed: 4,
  },
  'amount-check': {
    file: 'src/payments/sales/apply-sales.js',
    cuts: [['sale.amountCents !== payment.amountCents', 'false']],
    harm: /no good charge/,
    seed: 6,
  },
  'read-back': {
    file: 'src/orders/delivery/read-back.js',
    cuts: [['settings.has.lookup', 'false']],
    harm: /order was lost/,
    seed: 2,
  },
  'found-control': {
    file: 'src/orders/delivery/lookup.js',
    cuts: [["checked.kind === 'not-found'", 'true']],
    harm: /delivered, and not in the ERP/,
    seed: 4,
  },
  'order-doubt': {
    file: 'src/orders/doubt.js',
    cuts: [['isNew || wasUnpaid ?', 'true ?']],
    harm: /order was doubled|dismissed order was sent/,
    seed: 3,
  },
  'payment-doubt': {
    file: 'src/payments/doubt.js',
    cuts: [["(payment.doubt === 'open' &&", '(false &&']],
    harm: /good sale was voided/,
    seed: 9,
  },
  'ask-first': {
    file: 'src/payments/sales/charge.js',
    cuts: [['if (needsFirstQuestion(seen))', 'if (false)']],
    harm: /sale was sent twice/,
    seed: 3,
  },
  'forgotten-guard': {
    file: 'src/payments/accept.js',
    cuts: [['if (payment.asksFirst && !payment.rewound)', 'if (false)']],
    harm: /charge stands that has no payment/,
    seed: 6,
  },
  'cancel-in-doubt': {
    file: 'src/payments/actions.js',
    cuts: [["move(payment, 'cancelled'", "move(settleDoubt(payment), 'cancelled'"]],
    harm: /good sale was voided/,
    seed: 6,
  },
  'repeat-in-doubt': {
    file: 'src/payments/sales/next-question.js',
    cuts: [['payment.asksFirst ?', 'false ?']],
    harm: /good sale was voided/,
    seed: 9,
  },
  'partial-once': {
    file: 'src/payments/refunds/proof.js',
    cuts: [['const mayGoAgain =', '$& true ||']],
    harm: /more was given back/,
    seed: 5,
  },
  rounds: {
    file: 'src/orders/delivery/outcomes.js',
    cuts: [['absent.call.rounds < MAX_ROUNDS', 'true']],
    harm: /sent for ever/,
    seed: 7,
  },
};
