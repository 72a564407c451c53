const at = '2026-09-18T15:00:00.000Z';
const requestId = 'VG0123456789ABCDEFGH';
const purchase = { purchaseId: 'compra-1', requestId, amountCents: 129_900 };
const owed = { ...purchase, deadline: at, answer: 'HTTP 400, code 43' };
const item = { sku: 'MOD-550', name: 'Módulo', quantity: 2, unitCents: 100, totalCents: 200 };
const values = (isBefore) => ({
  amount: isBefore ? 100 : 200,
  items: isBefore ? [item] : [],
  customer: isBefore ? 'Cliente Exemplo, 52998224725' : 'Outra Ltda, 12ABC34501DE35',
  address: 'Rua do Exemplo, 100',
  payment: { paid: isBefore, type: 'pix' },
  removed: !isBefore,
});
const each = (field, choices, rest) => choices.map((choice) => ({ ...rest, [field]: choice }));
const refunds = [
  owed,
  { ...owed, onlyInFile: { tid: '1' } },
  ...each('help', ['refused', 'unproven', 'may-repeat', 'disputed'], owed),
];
const silence = { since: at, everHeard: true, polls: true, why: 'business' };
const rewind = {
  signs: [],
  declaredBy: null,
  copyFrom: null,
  noticedAt: at,
  orders: 1,
  payments: 1,
  calls: 1,
};

const ORDER = '260999999';
const PAYMENT = '00000000-0000-4000-8000-000000000001';

/** For each kind of case, its subject and then its details in each of their forms, with messages as they are stored. */
export const SAMPLE_CASES = {
  'order-duplicate': [ORDER, { requestId }, { requestId, copies: 2 }],
  'order-missing': [
    ORDER,
    ...each('why', ['absent', 'unconfirmed'], { deliveredAt: at, answer: 'other side closed' }),
  ],
  'order-differs': [
    ORDER,
    { erpId: '7', erpCents: 100, orderCents: 200, cancelled: false, isDelivered: true },
    { erpId: null, erpCents: null, orderCents: 200, cancelled: true, isDelivered: false },
  ],
  'order-escalated': [
    ORDER,
    ...each('why', ['no-lookup', 'no-verdict', 'keeps-failing', 'rewound'], {
      sentAt: at,
      requestId,
      answer: 'no answer in time',
    }),
  ],
  'order-rejected': [
    ORDER,
    { answer: 'MOD-550 is not a product in Tryton; INV-5K is inactive in Tryton' },
    ...each('reversal', ['removed', 'unpaid'], { answer: 'The order has no total' }),
  ],
  'order-stranded': [
    ORDER,
    ...each('why', ['no-floor', 'no-creation-date', 'before-floor', 'too-old', 'payment-in-doubt']),
  ],
  'order-stuck': [
    ORDER,
    ...each('why', ['no-erp', 'incomplete', 'thin', 'odd-total', 'ambiguous', 'not-sent', 'rewound'], {
      since: at,
      answer: 'The connector could not prepare it: the ERP gave no answer (could not connect in time)',
      lacks: ['customer', 'items', 'skus'],
      odd: { totalCents: 0, itemsCents: 100 },
    }),
  ],
  'order-changed': [
    ORDER,
    { changes: Object.keys(values(true)), before: values(true), after: values(false) },
  ],
  'order-paid-after-erasure': [ORDER, {}],
  'erp-unreachable': ['erp', { answer: 'connect ECONNREFUSED 127.0.0.1:9', unanswered: 3 }],
  'lookup-untrusted': ['erp', { answer: 'the lookup finds order 990000001, which does not exist' }],
  'dispatch-held': ['dispatch', { operator: 'ana', reason: 'inventário' }],
  'payments-held': ['payments', { operator: 'ana', reason: '' }],
  'event-unreadable': [PAYMENT, { problem: 'it is an HTML page, not JSON', code: ORDER }],
  'webhook-refused': ['pied', { status: 413, reason: 'The body is larger than the limit of 1048576 bytes.' }],
  'inbox-stuck': ['inbox', { since: at }],
  'webhook-silence': [
    'webhook',
    silence,
    { ...silence, why: 'weekday', everHeard: false, polls: false },
    { ...silence, why: 'evidence', evidence: { code: ORDER, at } },
    { ...silence, ending: { at, caughtUp: false, recovered: [], stranded: [ORDER] } },
  ],
  'poll-failing': ['poll', { reason: 'PIED answered HTTP 401: check PIED_API_TOKEN' }],
  'pied-unreachable': ['pied', { answer: 'PIED gave no answer (read ECONNRESET)', unanswered: 3 }],
  'filter-ignored': ['code', {}],
  'payment-unresolved': [PAYMENT, owed, { ...owed, inDoubt: true }],
  'payment-escalated': [PAYMENT, owed, { ...owed, inDoubt: true }],
  'payment-uncharged': [PAYMENT, owed],
  'sale-mismatch': [
    PAYMENT,
    ...each('by', ['answer', 'query'], { ...purchase, shown: { id: '1', tid: '2', amountCents: 1 } }),
  ],
  'sale-reversed': [PAYMENT, ...each('what', ['refund', 'chargeback'], { ...purchase, reversedCents: 1 })],
  'sale-forgotten': [PAYMENT, ...each('isCharged', [true, false], purchase)],
  'deadline-stuck': ['payments', { since: at, answer: `payment ${PAYMENT}: it is locked` }],
  'refund-refused': [PAYMENT, ...refunds],
  'refund-overdue': [PAYMENT, ...refunds],
  'statement-missing': [
    '2026-09-18',
    { answer: 'CIELO03 de ontem.txt: Line 9: the file is cut short: it ends with no trailer.' },
  ],
  'statement-stuck': ['statements', { since: at, answer: 'vendas.csv' }],
  'statement-divergence': [
    PAYMENT,
    {
      ...purchase,
      kinds: [
        'charged-not-confirmed',
        'duplicate-charge',
        'confirmed-not-charged',
        'amount-mismatch',
        'reversed-at-acquirer',
        'unknown-request',
        'other-tid',
      ],
    },
  ],
  'acquirer-unreachable': [
    'cielo voids',
    { answer: 'no answer in time', unanswered: 3, calls: 'voids' },
    { answer: 'HTTP 201 with no sale in it', unanswered: 3 },
    { answer: 'this worker cannot read security codes; check CARD_DATA_KEY' },
  ],
  'shop-unreachable': [
    'shop',
    { since: at, answer: 'SHOP_WEBHOOK_URL is not set' },
    { since: at, answer: 'HTTP 410', goneUrl: 'x' },
  ],
  'shop-turned-away': ['shop', { at }],
  'fleet-stalled': [
    'sweep',
    ...each('cause', ['postgres', 'redis', 'clock', 'roles', 'queues', 'sweep'], {
      names: ['pied'],
      problem: 'no answer in 2000 ms',
      since: at,
    }),
  ],
  'database-rewound': [
    'database',
    rewind,
    { ...rewind, declaredBy: 'ana' },
    { ...rewind, signs: ['calls'], copyFrom: at },
  ],
};

export const sampleCases = Object.entries(SAMPLE_CASES).flatMap(([kind, [subject, ...forms]]) =>
  forms.map((details) => ({ kind, subject, details })),
);
