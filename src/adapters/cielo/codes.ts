import { DAY, HOUR } from '../../platform/time.ts';
import type { Decline, DeclineCode, VoidAnswer } from '../../ports/acquirer.ts';

// What Cielo's codes mean for Vigia. They come from its manual and from its tables of return codes.
// They have not been checked against Cielo itself.

type Table<Meaning> = (code: string | undefined) => Meaning | undefined;

/** Cielo writes one code as 08 or 8, and as BP171 or BP 171. */
export function plain(code = ''): string {
  return code
    .toUpperCase()
    .replaceAll(' ', '')
    .replace(/^0+(?=.)/, '');
}

function byCode<Meaning extends string>(lists: Partial<Record<Meaning, string>>): Table<Meaning> {
  const meanings = new Map(
    (Object.entries(lists) as [Meaning, string][]).flatMap(([meaning, codes]) =>
      codes.split(' ').map((code) => [plain(code), meaning]),
    ),
  );
  return (code) => meanings.get(plain(code));
}

/** The errors of a 400. Cielo uses the same numbers, with other meanings, as the return codes of a void. */
export const errorOf = byCode({
  // The merchant's id, key, affiliation, allowed addresses or set-up.
  merchant: '101 114 115 116 120 129 131 132 170 171 172 173 181 298 300 301 306',
  field: '102 103 104 105 106 107 108 121 130',
  // The MerchantOrderId has been used before.
  repeat: '302',
  // This merchant, or this sale, has no refunds after 24 hours.
  'no-refund': '311 312',
  // Too many captures of this sale have been tried.
  'no-capture': '841',
});

const declineOf = byCode<DeclineCode>({
  // The issuer or the network did not answer.
  'try-again': '91 96 98 99 AA A1 AE',
  // No funds, a limit, or a card that its holder must unblock.
  'try-later': '51 61 65 70 78 A5',
  // The card's number, expiry or security code, or an instalment that is too small.
  'check-details': '08 14 54 82 N7 BV EE',
  // The merchant is invalid, blocked or not fully set up, or may not offer so many instalments.
  'merchant-problem': 'DA EB GD GF GK GT BP176',
});

// 62 is a temporary block, 63 the security code, and Mastercard's 82 a refusal by policy.
const DECLINES_BY_BRAND: Record<string, Table<DeclineCode>> = {
  Visa: byCode<DeclineCode>({ 'try-later': '62' }),
  Elo: byCode<DeclineCode>({ 'try-later': '62', 'check-details': '63' }),
  Master: byCode<DeclineCode>({ 'check-details': '63', 'use-another-card': '82' }),
};

/** The return code of Velocity, Cielo's screen for fraud. */
export const VELOCITY = 'BP171';

// With 999 the issuer is out of reach.
const WAITS = new Map([
  [VELOCITY, HOUR],
  ['999', DAY],
]);

const declineByAdvice = byCode<DeclineCode>({
  // The card or its token must be updated.
  'check-details': '01 04',
  // With 45 the card needs a PIN, which an online sale cannot give.
  'use-another-card': '03 06 21 40 41 45',
});

const ADVISED_WAITS = new Map([
  ['2', 72 * HOUR],
  ['24', HOUR],
  ['25', DAY],
  ['26', 2 * DAY],
  ['27', 4 * DAY],
  ['28', 6 * DAY],
  ['29', 8 * DAY],
  ['30', 10 * DAY],
]);

export interface Denial {
  returnCode: string | undefined;
  /** Mastercard's advice on trying again. It outranks the return code. */
  adviceCode: string | undefined;
  brand: string | undefined;
}

/** Card brands fine a merchant for repeating a sale that was denied for good, so an unknown code advises another card. */
export function readDenial({ returnCode, adviceCode, brand = '' }: Denial): Decline {
  // Bad credentials. With fewer zeros it is an issuer's code.
  const declineCode =
    returnCode === '002'
      ? 'merchant-problem'
      : (DECLINES_BY_BRAND[brand]?.(returnCode) ?? declineOf(returnCode) ?? 'use-another-card');
  if (declineCode === 'merchant-problem') return { declineCode };

  const advised = declineByAdvice(adviceCode);
  if (advised) return { declineCode: advised };
  const retryIn = ADVISED_WAITS.get(plain(adviceCode)) ?? WAITS.get(plain(returnCode));
  return retryIn ? { declineCode: 'try-later', retryIn } : { declineCode };
}

const voidResultOf = byCode({
  done: '0 9',
  // The merchant has no balance.
  refused: '43 56 72 76',
  tomorrow: '340',
  // Too late; cancelled or disputed already; more than is left; not allowed for this merchant or product.
  final: '40 101 17 42 130 51 55 102 53 54 103 104 105 106 107 108 120 121',
});

/** Every other code, such as "one is under way", may yet be followed by a refund. */
export function resultOfVoid(returnCode: string | undefined, isPartial: boolean): VoidAnswer['result'] {
  // A part can be given back only once the sale has been settled.
  return returnCode === '100' && isPartial ? 'tomorrow' : voidResultOf(returnCode);
}

/** Any other error leaves it open: the repeat of a void that worked gets 309. */
export function resultOfVoidError(codes: readonly string[]): VoidAnswer['result'] {
  const errors = codes.map(errorOf);
  if (errors.includes('no-refund')) return 'final';
  return errors.includes('merchant') || errors.includes('field') ? 'refused' : undefined;
}
