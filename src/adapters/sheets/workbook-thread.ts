import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { stringify } from 'csv-stringify';
import readWorkbook from 'read-excel-file/node';

const { path, prefix } = workerData as { path: string; prefix: string };

// A number stays as it was written, so that a long code is not rounded here.
const sheets = await readWorkbook(path, { parseNumber: (written) => written });
const filled = sheets
  .filter(({ data }) => data.length > 0)
  .map((sheet, index) => ({ ...sheet, file: `${prefix}-${index}` }));
for (const { data, file } of filled) {
  const cast = { date: (date: Date): string => date.toISOString().slice(0, 10) };
  await pipeline(data, stringify({ delimiter: ';', cast }), createWriteStream(file));
}
// oxlint-disable-next-line unicorn/require-post-message-target-origin -- a thread's port has no origin
parentPort?.postMessage(filled.map(({ sheet, file }) => ({ name: sheet, path: file })));
