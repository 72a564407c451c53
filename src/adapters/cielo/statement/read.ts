import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { MINUTE } from '../../../platform/time.ts';
import { type Entries, MAX_STATEMENT_BYTES, type StatementReader } from '../../../ports/statements.ts';
import { keyOf, requireText } from '../../sheets/sheet.ts';
import { unpack } from '../../sheets/unpack.ts';
import { readCielo03 } from './cielo03.ts';
import { merchantCheck } from './merchant.ts';
import { readPortalCsv } from './portal.ts';

const HEAD_BYTES = 64 * 1024;

// A header of any CIELO type; or, in a file that has lost its header, an entry.
const FIXED_WIDTH = /^(\xef\xbb\xbf)?\s*(0.{41}CIELO|E\d{28})/;

export function cieloStatements(merchantNumbers: readonly string[]): StatementReader {
  return {
    takes: {
      en: 'A CIELO03 file, or the portal’s “Detalhado de vendas” as CSV or .xlsx, or a ZIP that holds one',
      ptBR: 'Um arquivo CIELO03, ou o “Detalhado de vendas” do portal em CSV ou .xlsx, ou um ZIP com um deles',
    },
    // Cielo's clock is not ours, and it may finish a sale half an hour after it was sent.
    saleDated: { before: 2 * MINUTE, after: 35 * MINUTE },
    // Cielo does not say when it lists a refund. One that is asked for in its portal takes up to three working days.
    refundListedWithin: { byVoid: 1, otherwise: 7 },
    read: (path, onRead) => readStatement(path, onRead, merchantNumbers),
  };
}

const WANTED = {
  maxBytes: MAX_STATEMENT_BYTES,
  // A download may hold the other CIELO types too.
  isFile: (name: string) => !/CIELO(?!03)\d\d/i.test(name) && !/\.pdf$/i.test(name),
  isSheet: (start: string) => /valorbruto/.test(keyOf(start)) && /status/.test(keyOf(start)),
};

/** Tells the two formats apart by content, and streams either. */
export async function* readStatement(
  given: string,
  onRead?: (bytes: number) => void,
  merchantNumbers: readonly string[] = [],
): Entries {
  const { path, remove } = await unpack(given, WANTED);
  const file = (await open(path)).createReadStream();
  const progress = onRead && setInterval(() => onRead(file.bytesRead), 100);
  try {
    const head = await buffer(createReadStream(path, { end: HEAD_BYTES - 1 }));
    requireText(head);
    const requireMerchant = merchantCheck(merchantNumbers);
    return yield* FIXED_WIDTH.test(head.toString('latin1'))
      ? readCielo03(file.setEncoding('latin1'), requireMerchant)
      : readPortalCsv(head, file, requireMerchant);
  } finally {
    clearInterval(progress);
    file.destroy();
    await remove();
  }
}
