import type { Objection, Proposal } from '../../ports/acquirer.ts';
import type { CieloSettings } from './settings.ts';
import { BRANDS, brandOf, nameOf } from './spelling.ts';

const SMALLEST_INSTALLMENT_CENTS = 500;

const WITHOUT_INSTALLMENTS = ['Diners', 'Discover', 'JCB'];

export function objections(cielo: CieloSettings, payment: Proposal): Objection[] {
  return Object.entries({
    'card.brand': aboutBrand(payment),
    'customer.name': nameOf(payment.customerName) ? undefined : 'must hold Latin letters',
    installments: aboutInstallments(cielo, payment),
  }).flatMap(([field, message]) => (message ? { field, message } : []));
}

function aboutBrand({ brand }: Proposal): string | undefined {
  if (brandOf(brand)) return undefined;
  return /^hiper/i.test(brand)
    ? 'must be Master, since Hipercard has ended and its cards have become Mastercard'
    : `must be one of ${Object.keys(BRANDS).join(', ')}`;
}

function aboutInstallments(
  { maxInstallments }: CieloSettings,
  { brand, amountCents, installments }: Proposal,
): string | undefined {
  if (installments === 1) return undefined;
  if (WITHOUT_INSTALLMENTS.includes(brandOf(brand) ?? '')) return 'must be 1 for a card of this brand';
  if (installments > maxInstallments) return `must be at most ${maxInstallments}`;
  return amountCents < installments * SMALLEST_INSTALLMENT_CENTS
    ? 'must each be at least R$ 5.00'
    : undefined;
}
