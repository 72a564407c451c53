import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { Problem } from '../../platform/http/problem.ts';
import { FILE_REFUSAL } from './messages.ts';

/** Unpacked. That is some 50,000 rows of 20 columns. */
export const MAX_WORKBOOK_BYTES = 48 * 1024 * 1024;

/**
 * Writes each sheet that holds anything as a CSV file, row for row. A workbook is read whole, so that is done
 * in a thread with a memory of its own: it holds up no deadline, and cannot take the process with it.
 */
export async function sheetsAsCsv(path: string, prefix: string): Promise<{ name: string; path: string }[]> {
  const thread = new Worker(createRequire(import.meta.url).resolve('#workbook-thread'), {
    workerData: { path, prefix },
    resourceLimits: { maxOldGenerationSizeMb: 128, maxYoungGenerationSizeMb: 8 },
  });
  try {
    return (await once(thread, 'message'))[0] as { name: string; path: string }[];
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    throw new Problem(413, 'too-large', FILE_REFUSAL.tooManyCells());
  } finally {
    await thread.terminate();
  }
}
