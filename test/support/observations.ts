export const THIN = {
  name: 'Kit',
  removed: false,
  totalCents: 1000,
  customer: null,
  installer: null,
  items: [{ sku: null, name: 'Módulo', quantity: 2, unitCents: null, totalCents: null }],
  freight: null,
  payment: null,
};

export const FULL = {
  ...THIN,
  customer: { name: 'Cliente Exemplo', taxId: '00000000000' },
  items: [{ sku: 'MOD-550', name: 'Módulo', quantity: 2, unitCents: 500, totalCents: 1000 }],
};

let events = 0;

export function observation(fields) {
  const blank = {
    code: '1',
    source: 'webhook',
    seenAt: 1000,
    lastUpdate: null,
    orderCreated: null,
    paid: null,
  };
  return { ...blank, eventId: `event-${++events}`, content: THIN, ...fields };
}
