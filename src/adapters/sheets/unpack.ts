import { createReadStream, createWriteStream, openAsBlob } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { Entry, FileEntry } from '@zip.js/zip.js';
import { Problem } from '../../platform/http/problem.ts';
import type { Message } from '../../platform/message.ts';
import { describeError, excerpt } from '../../platform/text.ts';
import { FILE, FILE_REFUSAL } from './messages.ts';
import { unreadableFile } from './sheet.ts';
import { MAX_WORKBOOK_BYTES, type NamedFile, sheetsAsCsv } from './workbook.ts';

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
  const entries = await filesIn(path);
  if (entries.some(({ encrypted }) => encrypted)) throw unreadableFile(FILE.hasPassword());
  if (entries.some(({ filename }) => filename === 'mimetype')) throw unreadableFile(FILE.openDocument());

  if (entries.some(({ filename }) => filename === '[Content_Types].xml')) {
    requireUnpackedSize(entries, MAX_WORKBOOK_BYTES, FILE_REFUSAL.workbookTooLarge);
    const parts = [];
    for (const [index, entry] of entries.entries())
      parts.push({ name: entry.filename, path: await extract(entry, `${target}-part-${index}`) });
    return chooseSheet(await sheetsAsCsv(parts, target), wanted);
  }
  const files = entries.filter(
    ({ filename }) => !/(^|[/\\])(__MACOSX\/|\.|Thumbs\.db$|desktop\.ini$)/i.test(filename),
  );
  const file = theOne(
    files.map((entry) => ({ entry, name: entry.filename, isWanted: wanted.isFile(entry.filename) })),
    FILE.emptyArchive,
    FILE.severalFiles,
  ).entry;
  requireUnpackedSize([file], wanted.maxBytes, FILE_REFUSAL.unpacksTooLarge);
  return extract(file, target);
}

/** Fails on an entry that is larger than it says, or has been altered. */
async function extract(entry: FileEntry, target: string): Promise<string> {
  const file = createWriteStream(target);
  await entry.getData(Writable.toWeb(file)).finally(() => file.destroy());
  return target;
}

async function filesIn(path: string): Promise<FileEntry[]> {
  const { BlobReader, ZipReader } = await import('@zip.js/zip.js');
  const zip = new ZipReader(new BlobReader(await openAsBlob(path)), {
    useWebWorkers: false,
    checkCrc32: true,
    // Ordinary programs write headers that disagree in small ways. No entry's name is ever used as a path.
    strictness: 'tolerant',
  });
  const entries: Entry[] = [];
  for await (const entry of zip.getEntriesGenerator())
    if (entries.push(entry) > MAX_ENTRIES) throw unreadableFile(FILE.tooManyFiles({ limit: MAX_ENTRIES }));
  return entries.filter((entry) => !entry.directory);
}

function requireUnpackedSize(
  entries: Entry[],
  maxBytes: number,
  refusal: (limit: { mib: number }) => Message,
): void {
  if (entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0) > maxBytes)
    throw new Problem(413, 'too-large', refusal({ mib: maxBytes / 2 ** 20 }));
}

async function chooseSheet(sheets: NamedFile[], { isSheet }: Wanted): Promise<string> {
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
