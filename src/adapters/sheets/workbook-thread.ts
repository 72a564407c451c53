import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { stringify } from 'csv-stringify';
import type { NamedFile, WorkbookJob } from './workbook.ts';
import { type Sheet, sheetsOf } from './xlsx.ts';

async function sizeOf(sheet: Sheet): Promise<{ width: number; cells: number }> {
  let [width, filledRows, lastLine] = [0, 0, 0];
  for await (const { line, cells } of sheet.rows())
    [width, filledRows, lastLine] = [Math.max(width, cells.length), filledRows + 1, line];
  return { width, cells: filledRows * width + lastLine };
}

/** Every row that holds anything is as wide as the sheet, so that none looks cut short or wider than its header. */
async function* recordsOf(sheet: Sheet, width: number): AsyncGenerator<string[]> {
  let written = 0;
  for await (const { line, cells } of sheet.rows()) {
    while (++written < line) yield [''];
    // With one line for each row, a refusal's line is the row's number.
    yield Array.from({ length: width }, (_, column) => cells[column]?.replace(/[\r\n]+/g, ' ') ?? '');
  }
}

async function writeSheets({
  parts,
  prefix,
  maxCells,
}: WorkbookJob): Promise<NamedFile[] | 'too-many-cells'> {
  const files: NamedFile[] = [];
  let total = 0;
  for (const sheet of await sheetsOf(parts)) {
    const { width, cells } = await sizeOf(sheet);
    total += cells;
    if (total > maxCells) return 'too-many-cells';
    if (width === 0) continue;
    const path = `${prefix}-${files.length}`;
    await pipeline(recordsOf(sheet, width), stringify({ delimiter: ';' }), createWriteStream(path));
    files.push({ name: sheet.name, path });
  }
  return files;
}

// oxlint-disable-next-line unicorn/require-post-message-target-origin -- a thread's port has no origin
parentPort?.postMessage(await writeSheets(workerData as WorkbookJob));
