import { unreadableFile } from '../../sheets/sheet.ts';
import { STATEMENT } from './messages.ts';

/** Refuses a file for what it says of its merchant. */
export type MerchantCheck = (written: string, line: number) => void;

const plain = (number: string): string => number.replace(/^0+/, '');

/** Another merchant's file would make every payment of its day look uncharged. With no numbers set, any passes. */
export function merchantCheck(own: readonly string[]): MerchantCheck {
  return (written, line) => {
    const numbers = written.match(/\b\d{6,12}\b/g) ?? [];
    if (
      own.length > 0 &&
      numbers.length > 0 &&
      !numbers.some((number) => own.map(plain).includes(plain(number)))
    )
      throw unreadableFile(
        STATEMENT.anotherMerchant({ given: numbers[0] as string, own: own.join(', ') }),
        line,
      );
  };
}
