import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { Problem } from '../../platform/http/problem.ts';
import { FILE_REFUSAL } from './messages.ts';

/** Unpacked. That is some 50,000 rows of 20 columns. */
export const MAX_WORKBOOK_BYTES = 48 * 1024 * 1024;

// Empty ones count too. A few cells that lie far apart would otherwise make a huge file.
const MAX_CELLS = 16_000_000;

export interface WorkbookJob {
  /** What the workbook's archive holds, unpacked. */
  parts: NamedFile[];
  prefix: string;
  maxCells: number;
}

export interface NamedFile {
  name: string;
  path: string;
}

/**
 * Writes each sheet that holds anything as a CSV file, row for row. Its texts are all held at once, so that is
 * done in a thread with a memory of its own: it holds up no deadline, and cannot take the process with it.
 */
export async function sheetsAsCsv(parts: NamedFile[], prefix: string): Promise<NamedFile[]> {
  const thread = new Worker(createRequire(import.meta.url).resolve('#workbook-thread'), {
    workerData: { parts, prefix, maxCells: MAX_CELLS } satisfies WorkbookJob,
    resourceLimits: { maxOldGenerationSizeMb: 128, maxYoungGenerationSizeMb: 8 },
  });
  try {
    const [sheets] = (await once(thread, 'message')) as [NamedFile[] | 'too-many-cells'];
    if (sheets !== 'too-many-cells') return sheets;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
  } finally {
    await thread.terminate();
  }
  throw new Problem(413, 'too-large', FILE_REFUSAL.tooManyCells());
}
