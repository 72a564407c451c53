export interface Product {
  productCode: string | number;
  type: string;
  name: string;
  quantity: number;
  singlePrice: number;
  totalPrice: number;
}

/** An order as PIED's REST route gives it. */
export interface PiedOrder extends Record<string, unknown> {
  code: string;
  orderCreated: string;
  lastUpdate: string;
  removed: boolean;
  finalValue: number;
  products: Product[];
  payment: { type: string; status: string };
}

export function product(productCode: string, name: string, quantity: number, singlePrice: number): Product {
  return { productCode, type: 'kit', name, quantity, singlePrice, totalPrice: quantity * singlePrice };
}

const FREIGHT = 250.5;

/** The fields of an order for these products, with a total that fits them. */
export function selling(...products: Product[]): Pick<PiedOrder, 'products' | 'finalValue'> {
  return { products, finalValue: products.reduce((sum, { totalPrice }) => sum + totalPrice, FREIGHT) };
}

/** The fields of an order whose one product comes to this total. */
export function costing(finalValue: number): Pick<PiedOrder, 'products' | 'finalValue'> {
  return { products: [product('MOD-550', 'Módulo 550 W', 1, finalValue)], finalValue };
}

const ADDRESS = {
  CEP: '13000-000',
  patio: 'Rua do Exemplo',
  number: '100',
  complement: null,
  neighborhood: 'Centro',
  city: 'Campinas',
  state: 'SP',
};

/** An unpaid order for a small solar kit. */
export function sampleOrder(code: string, at: Date): PiedOrder {
  const payment = {
    type: 'pix',
    status: 'pending',
    condition: { name: 'À vista', quantityOfInstallments: 1 },
  };
  return {
    id: `order-${code}`,
    code,
    name: `Kit solar ${code}`,
    kind: 'kit',
    dealStatus: 'Pedido',
    stockStatus: 'Reservado',
    orderCreated: at.toISOString(),
    lastUpdate: at.toISOString(),
    removed: false,
    totalPower: 5.5,
    originalValue: 10_650,
    finalValue: 10_900.5,
    company: {
      companyName: 'Instaladora Exemplo Ltda',
      fantasyName: 'Instaladora Exemplo',
      cnpj: '11.222.333/0001-00',
      address: ADDRESS,
      mainContact: {
        name: 'Contato',
        surname: 'Exemplo',
        cellphone: '1900000001',
        email: 'instaladora@example.com',
      },
    },
    invoice: {
      razaoSocial: `Cliente Exemplo ${code}`,
      cpf: code.slice(-11).padStart(11, '0'),
      telephone: '1900000000',
      email: 'cliente@example.com',
      address: ADDRESS,
    },
    freight: { type: 'CIF', price: FREIGHT, address: ADDRESS },
    products: [
      product('MOD-550', 'Módulo 550 W', 10, 620),
      product('INV-5K', 'Inversor 5 kW', 1, 4100),
      product('CABO-6', 'Cabo solar 6 mm², rolo de 25 m', 2, 175),
    ],
    payment,
  };
}

const IN_WEBHOOKS = [
  'id',
  'name',
  'code',
  'kind',
  'totalPower',
  'dealStatus',
  'stockStatus',
  'originalValue',
  'finalValue',
  'company',
  'payment',
  'lastUpdate',
];

/** What a webhook shows of an order: no creation date, billed party, freight, product codes or prices. */
export function thin(order: PiedOrder): Record<string, unknown> {
  return {
    ...Object.fromEntries(IN_WEBHOOKS.map((field) => [field, order[field]])),
    products: order.products.map(({ name, quantity }) => ({ name, quantity })),
  };
}
