import type { DeclineCode, VoidAnswer } from '../../ports/acquirer.ts';

// What Cielo's codes mean for Vigia. They come from its manual and from its tables of return codes.

function byCode<Meaning extends string>(
  lists: Record<Meaning, string>,
): (code: string | undefined) => Meaning | undefined {
  const plain = (code: string): string => code.toUpperCase().replace(/^0+(?=.)/, '');
  const meanings = new Map(
    Object.entries<string>(lists).flatMap(([meaning, codes]) =>
      codes.split(' ').map((code) => [plain(code), meaning as Meaning]),
    ),
  );
  return (code) => (code === undefined ? undefined : meanings.get(plain(code)));
}

/** The errors of a 400 that are about the merchant: its id, key, affiliation, allowed addresses or set-up. */
export const MERCHANT_ERRORS = [
  '101',
  '114',
  '115',
  '116',
  '120',
  '129',
  '131',
  '132',
  '170',
  '173',
  '300',
  '301',
  '306',
];

const declineOf = byCode({
  // The issuer or the network did not answer.
  'try-again': '91 96 98 99 AA',
  // No funds, a limit, or a card that its holder must unblock.
  'try-later': '51 61 65 70 78',
  // The card's number, expiry or security code.
  'check-details': '14 54 82 N7',
  'merchant-problem': 'GF',
});

/** Card brands fine a merchant for repeating a sale that was denied for good, so an unknown code advises another card. */
export function declineCodeOf(returnCode: string | undefined): DeclineCode {
  // Bad credentials. With fewer zeros it is an issuer's code.
  return returnCode === '002' ? 'merchant-problem' : (declineOf(returnCode) ?? 'use-another-card');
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
