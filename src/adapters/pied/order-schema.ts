import { z } from 'zod';
import { isPlaceholder, withoutPunctuation } from '../../platform/tax-id.ts';
import { storable, withoutInvisibles, withoutStraySpace } from '../../platform/text.ts';
import type { Address, Content, Party } from '../../ports/observation.ts';
import { PIED_FIELD } from './messages.ts';

// Any field may be null or missing. One that decides money, goods or payment must otherwise be
// well formed, or the event is unreadable. A descriptive one of an odd type is just left out.

const scalar = z.union([z.string(), z.number()], PIED_FIELD.notScalar.code);
const tidy = (value: string | number): string | null => storable(String(value)).trim() || null;

export const orderCode = z
  .union([z.string(), z.int()], PIED_FIELD.noCode.code)
  .transform((code) => withoutInvisibles(String(code)).trim())
  .refine((code) => /^(?=.*[\p{L}\p{N}])\P{C}{1,64}$/u.test(code), PIED_FIELD.notCode.code);

// One step each, since an order has hundreds of these fields and a backlog has thousands of orders.
const text = z
  .transform((value): string | null =>
    typeof value === 'string' || typeof value === 'number' ? tidy(value) : null,
  )
  .prefault(null);

const amount = z
  .transform((value, context): number | null => {
    const number = typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;
    if (number === null || (typeof number === 'number' && Math.abs(number) < 1e11)) return number;
    context.issues.push({
      code: 'custom',
      input: value,
      message: typeof number === 'number' ? PIED_FIELD.outOfRange.code : PIED_FIELD.notNumber.code,
    });
    return null;
  })
  .prefault(null);

/** A JSON number, or a spreadsheet on the way, drops the zeros with which a CPF, CNPJ or CEP may begin. */
const digits = (length: number): z.ZodType<string | null> =>
  z
    .transform((value): string | null => {
      if (typeof value === 'number')
        return Number.isSafeInteger(value) && value > 0 ? String(value).padStart(length, '0') : null;
      const written = typeof value === 'string' ? tidy(value) : null;
      // A form's blank, such as 00.000.000/0000-00.
      if (!written || !/[1-9a-z]/i.test(written)) return null;
      // Text that is much shorter is something else, such as a CPF in the field of a CNPJ.
      return /^\d+$/.test(written) && written.length >= length - 2 ? written.padStart(length, '0') : written;
    })
    .prefault(null);

const [cpf, cnpj, cep] = [digits(11), digits(14), digits(8)];

const FLAGS = new Map<unknown, boolean>([
  [1, true],
  ['true', true],
  [0, false],
  ['false', false],
]);
const flag = z.preprocess((value) => FLAGS.get(value) ?? value, z.boolean());

const descriptive = <T>(schema: z.ZodType<T>): z.ZodType<T | null | undefined> =>
  schema.nullish().catch(null);

const address = descriptive(
  z.object({
    CEP: cep,
    patio: text,
    number: text,
    complement: text,
    neighborhood: text,
    city: text,
    state: text,
  }),
);

export const piedOrder = z.object({
  code: orderCode,
  name: text,
  dealStatus: text,
  lastUpdate: text,
  orderCreated: text,
  removed: flag.nullish(),
  finalValue: amount,
  discount: descriptive(amount),
  surcharge: descriptive(amount),
  company: descriptive(
    z.object({
      companyName: text,
      fantasyName: text,
      cpf,
      cnpj,
      address,
      mainContact: descriptive(z.object({ cellphone: text, email: text })),
    }),
  ),
  invoice: descriptive(
    z.object({
      razaoSocial: text,
      nomeFantasia: text,
      cpf,
      cnpj,
      ie: text,
      telephone: text,
      email: text,
      address,
    }),
  ),
  freight: z.object({ type: text, price: amount, address }).nullish(),
  products: z
    .array(
      z.object({
        productCode: scalar.transform(tidy).nullish(),
        name: text,
        quantity: amount,
        singlePrice: amount,
        totalPrice: amount,
      }),
    )
    .nullish(),
  payment: z
    .object({
      type: text,
      status: z.string().transform(tidy).nullish(),
      condition: descriptive(z.object({ name: text, quantityOfInstallments: descriptive(amount) })),
    })
    .nullish(),
});

type PiedOrder = z.infer<typeof piedOrder>;

export function isPaid({ payment }: PiedOrder): boolean | null {
  return payment?.status ? payment.status.toLowerCase() === 'received' : null;
}

// Letter case, accents and spacing make no difference.
const statuses = new Intl.Collator('pt-BR', { sensitivity: 'base', ignorePunctuation: true });

// Not "Cancelamento solicitado" or "Boleto cancelado", after which the order may still stand.
const PLAINLY_CANCELLED =
  /^((pedido|venda|neg[oó]cio|or[cç]amento) )?cancel(ad[oa]s?|l?ed)( (por|pel[oa]) .*| ?\p{P}.*)?$/iu;

function isCancelled({ dealStatus }: PiedOrder, cancelledStatuses: readonly string[]): boolean {
  if (dealStatus === null) return false;
  return (
    PLAINLY_CANCELLED.test(withoutStraySpace(dealStatus)) ||
    cancelledStatuses.some((status) => statuses.compare(status, dealStatus) === 0)
  );
}

export function contentOf(order: PiedOrder, cancelledStatuses: readonly string[]): Content {
  const { freight, payment } = order;
  const adjustmentCents = (cents(order.surcharge) ?? 0) - Math.abs(cents(order.discount) ?? 0);
  return {
    name: order.name,
    removed: order.removed === true || isCancelled(order, cancelledStatuses),
    // How PIED's amounts add up is not documented, so the final one is passed on and never recomputed.
    totalCents: cents(order.finalValue),
    ...(adjustmentCents !== 0 && { adjustmentCents }),
    customer: customerOf(order),
    installer: installerOf(order),
    items: (order.products ?? []).map((product) => ({
      sku: product.productCode ?? null,
      name: product.name,
      quantity: product.quantity ?? null,
      unitCents: cents(product.singlePrice),
      totalCents: cents(product.totalPrice),
    })),
    freight: freight
      ? { type: freight.type, priceCents: cents(freight.price), address: addressOf(freight.address) }
      : null,
    payment: payment
      ? {
          type: payment.type,
          condition: payment.condition?.name ?? null,
          installments: payment.condition?.quantityOfInstallments ?? null,
        }
      : null,
  };
}

export function customerOf({ invoice }: Pick<PiedOrder, 'invoice'>): Party | null {
  if (!invoice) return null;
  return {
    name: invoice.razaoSocial,
    tradeName: invoice.nomeFantasia,
    taxId: taxIdOf(invoice),
    stateRegistration: invoice.ie,
    phone: invoice.telephone,
    email: invoice.email,
    address: addressOf(invoice.address),
  };
}

export function installerOf({ company }: Pick<PiedOrder, 'company'>): Party | null {
  if (!company) return null;
  return {
    name: company.companyName,
    tradeName: company.fantasyName,
    taxId: taxIdOf(company),
    stateRegistration: null,
    phone: company.mainContact?.cellphone ?? null,
    email: company.mainContact?.email ?? null,
    address: addressOf(company.address),
  };
}

function addressOf(place: z.infer<typeof address>): Address | null {
  if (!place) return null;
  const { CEP, patio, number, complement, neighborhood, city, state } = place;
  return { postalCode: CEP, street: patio, number, complement, district: neighborhood, city, state };
}

function taxIdOf(party: { cnpj: string | null; cpf: string | null }): string | null {
  const numbers = [party.cnpj, party.cpf].map((written) => withoutPunctuation(written ?? '')).filter(Boolean);
  return numbers.find((number) => !isPlaceholder(number)) ?? numbers[0] ?? null;
}

// Near half a cent it goes through 15 digits, because 1.005 × 100 is 100.49999999999999 in binary.
function cents(reais: number | null | undefined): number | null {
  if (typeof reais !== 'number') return null;
  const exact = reais * 100;
  return Math.abs(exact - Math.round(exact)) < 0.4
    ? Math.round(exact)
    : Math.round(Number(exact.toPrecision(15)));
}
