import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { Problem } from '../../platform/http/problem.ts';
import type { Message } from '../../platform/message.ts';
import { describeError, excerpt } from '../../platform/text.ts';
import { FILE, FILE_REFUSAL } from './messages.ts';
import { unreadableFile } from './sheet.ts';
import { MAX_WORKBOOK_BYTES, sheetsAsCsv } from './workbook.ts';

/** How to tell the one file of an archive, or the one sheet of a workbook, that is meant. */
export interface Wanted {
  maxBytes: number;
  isFile: (name: string) => boolean;
  /** `start` is the first part of the sheet, as CSV. */
  isSheet: (start: string) => boolean;
}

const MAX_ENTRIES = 1000;

/** Gives a ZIP archive's file, or a workbook's sheet, as a plain file. Any other file is given as it is. */
export async function unpack(
  given: string,
  wanted: Wanted,
): Promise<{ path: string; remove: () => Promise<void> }> {
  if (!(await isZip(given))) return { path: given, remove: async () => {} };
  const folder = await mkdtemp(join(tmpdir(), 'vigia-'));
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
  try {
    const first = await openOnce(given, join(folder, 'outer'), wanted);
    // An archive may hold a workbook, which is an archive too.
    return {
      path: (await isZip(first)) ? await openOnce(first, join(folder, 'inner'), wanted) : first,
      remove,
    };
  } catch (error) {
    await remove();
    const isOurs = error instanceof Problem || (error as NodeJS.ErrnoException).syscall;
    throw isOurs ? error : unreadableFile(FILE.damaged({ words: excerpt(describeError(error), 100) }));
  }
}

async function startOf(path: string, bytes: number): Promise<string> {
  return (await buffer(createReadStream(path, { end: bytes - 1 }))).toString('latin1');
}

async function isZip(path: string): Promise<boolean> {
  return (await startOf(path, 4)) === 'PK\x03\x04';
}

async function openOnce(path: string, target: string, wanted: Wanted): Promise<string> {
  const zip = await promisify<string, yauzl.Options, ZipFile>(yauzl.open)(path, { autoClose: false });
  try {
    const entries = await entriesOf(zip);
    // The reader fails on an entry that is larger than it says.
    const extract = async (entry: Entry, to: Writable): Promise<void> =>
      pipeline(await promisify<Entry, NodeJS.ReadableStream>(zip.openReadStream.bind(zip))(entry), to);
    if (entries.some((entry) => entry.isEncrypted())) throw unreadableFile(FILE.hasPassword());
    if (entries.some(({ fileName }) => fileName === 'mimetype')) throw unreadableFile(FILE.openDocument());

    if (entries.some(({ fileName }) => fileName === '[Content_Types].xml')) {
      requireUnpackedSize(entries, MAX_WORKBOOK_BYTES, FILE_REFUSAL.workbookTooLarge);
      for (const entry of entries)
        await extract(entry, new Writable({ write: (_chunk, _encoding, done) => done() }));
      return await chooseSheet(await sheetsAsCsv(path, target), wanted);
    }
    const files = entries.filter(
      ({ fileName }) => !/\/$|(^|\/)(__MACOSX\/|\.|Thumbs\.db$|desktop\.ini$)/i.test(fileName),
    );
    const file = theOne(
      files.map((entry) => ({ entry, name: entry.fileName, isWanted: wanted.isFile(entry.fileName) })),
      FILE.emptyArchive,
      FILE.severalFiles,
    ).entry;
    requireUnpackedSize([file], wanted.maxBytes, FILE_REFUSAL.unpacksTooLarge);
    await extract(file, createWriteStream(target));
    return target;
  } finally {
    zip.close();
  }
}

function entriesOf(zip: ZipFile): Promise<Entry[]> {
  const entries: Entry[] = [];
  return new Promise((resolve, reject) => {
    zip.on('error', reject).on('end', () => resolve(entries));
    if (zip.entryCount > MAX_ENTRIES) reject(unreadableFile(FILE.tooManyFiles({ limit: MAX_ENTRIES })));
    else zip.on('entry', (entry: Entry) => entries.push(entry));
  });
}

function requireUnpackedSize(
  entries: Entry[],
  maxBytes: number,
  refusal: (limit: { mib: number }) => Message,
): void {
  if (entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0) > maxBytes)
    throw new Problem(413, 'too-large', refusal({ mib: maxBytes / 2 ** 20 }));
}

async function chooseSheet(sheets: { name: string; path: string }[], { isSheet }: Wanted): Promise<string> {
  const judged = [];
  for (const sheet of sheets)
    judged.push({ ...sheet, isWanted: isSheet(await startOf(sheet.path, 64 * 1024)) });
  // With none that is wanted, the first is read, and its reader says what is wrong with it.
  return theOne(
    judged.some(({ isWanted }) => isWanted) ? judged : judged.slice(0, 1),
    FILE.emptyWorkbook,
    FILE.severalSheets,
  ).path;
}

/** Reading one of several in silence would leave the others' rows out. */
function theOne<Part extends { name: string; isWanted: boolean }>(
  parts: Part[],
  none: () => Message,
  several: (parts: { count: number; names: string }) => Message,
): Part {
  const candidates = parts.some(({ isWanted }) => isWanted)
    ? parts.filter(({ isWanted }) => isWanted)
    : parts;
  const [only, ...others] = candidates;
  if (!only) throw unreadableFile(none());
  if (others.length === 0) return only;
  const names = candidates.slice(0, 5).map(({ name }) => `"${excerpt(name, 60)}"`);
  throw unreadableFile(several({ count: candidates.length, names: names.join(', ') }));
}
