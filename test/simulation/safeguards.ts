import { SENDING_COMMIT } from '../support/sabotage.ts';

/** Each safeguard, as the cuts that take it out of the build, with the harm that it prevents. */
export const SAFEGUARDS = {
  'sending-commit': { ...SENDING_COMMIT, harm: /doubled|sent twice/ },
  control: {
    file: 'src/calls/ask.js',
    cuts: [['return { call, askedAt, control,', "return { call, askedAt, control: 'newer-found',"]],
    harm: /order was doubled/,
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
  },
  'amount-check': {
    file: 'src/payments/sales/apply-sales.js',
    cuts: [['sale.amountCents !== payment.amountCents', 'false']],
    harm: /no good charge/,
  },
  'read-back': {
    file: 'src/orders/delivery/read-back.js',
    cuts: [['settings.has.lookup', 'false']],
    harm: /order was lost/,
  },
  'found-control': {
    file: 'src/orders/delivery/lookup.js',
    cuts: [["checked.kind === 'not-found'", 'true']],
    harm: /delivered, and not in the ERP/,
  },
  'order-doubt': {
    file: 'src/orders/doubt.js',
    cuts: [['isNew || wasUnpaid ?', 'true ?']],
    harm: /order was doubled|dismissed order was sent/,
  },
  'payment-doubt': {
    file: 'src/payments/doubt.js',
    cuts: [["(payment.doubt === 'open' &&", '(false &&']],
    harm: /good sale was voided/,
  },
  'ask-first': {
    file: 'src/payments/sales/charge.js',
    cuts: [['if (needsFirstQuestion(seen))', 'if (false)']],
    harm: /sale was sent twice/,
  },
  'forgotten-guard': {
    file: 'src/payments/accept.js',
    cuts: [['if (payment.asksFirst && !payment.rewound)', 'if (false)']],
    harm: /charge stands that has no payment/,
  },
  'cancel-in-doubt': {
    file: 'src/payments/actions.js',
    cuts: [["move(payment, 'cancelled'", "move(settleDoubt(payment), 'cancelled'"]],
    harm: /good sale was voided/,
  },
  'repeat-in-doubt': {
    file: 'src/payments/sales/next-question.js',
    cuts: [['payment.asksFirst ?', 'false ?']],
    harm: /good sale was voided/,
  },
  'partial-once': {
    file: 'src/payments/refunds/proof.js',
    cuts: [['const mayGoAgain =', '$& true ||']],
    harm: /more was given back/,
  },
  rounds: {
    file: 'src/orders/delivery/outcomes.js',
    cuts: [['absent.call.rounds < MAX_ROUNDS', 'true']],
    harm: /sent for ever/,
  },
};
