import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { requireText } from '../../sheets/sheet.ts';
import { readCielo03 } from './cielo03.ts';
import type { Entries } from './entry.ts';
import { readPortalCsv } from './portal.ts';

const HEAD_BYTES = 64 * 1024;

// A header of any CIELO type; or, in a file that has lost its header, an entry.
const FIXED_WIDTH = /^(\xef\xbb\xbf)?\s*(0.{41}CIELO|E\d{28})/;

/** Tells the two formats apart by content, and streams either. `onRead` hears how many bytes are done. */
export async function* readStatement(path: string, onRead?: (bytes: number) => void): Entries {
  const head = await buffer(createReadStream(path, { end: HEAD_BYTES - 1 }));
  requireText(head);
  const file = (await open(path)).createReadStream();
  const progress = onRead && setInterval(() => onRead(file.bytesRead), 100);
  try {
    return yield* FIXED_WIDTH.test(head.toString('latin1'))
      ? readCielo03(file.setEncoding('latin1'))
      : readPortalCsv(head, file);
  } finally {
    clearInterval(progress);
    file.destroy();
  }
}
