import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Problem } from '../../platform/http/problem.ts';
import { MAX_STATEMENT_BYTES } from '../../ports/statements.ts';
import { DAILY_FILE } from '../messages.ts';

export function requireSize(bytes: number): void {
  if (bytes > MAX_STATEMENT_BYTES)
    throw new Problem(413, 'too-large', DAILY_FILE.tooLarge({ mib: MAX_STATEMENT_BYTES / 2 ** 20 }));
}

/** A file is read in one transaction, which must not wait on a slow sender. So it goes to disk first. */
export async function withDownloaded<T>(
  source: Readable,
  statedBytes: number,
  use: (path: string) => Promise<T>,
): Promise<T> {
  requireSize(statedBytes);
  const folder = await mkdtemp(join(tmpdir(), 'vigia-'));
  try {
    const path = join(folder, 'statement');
    await pipeline(limited(source), createWriteStream(path));
    return await use(path);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export async function* limited(source: Readable): AsyncGenerator<Buffer> {
  let bytes = 0;
  // The source is left open, so that a sender can still be told why it was refused.
  for await (const chunk of source.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    requireSize(bytes);
    yield chunk;
  }
}

export async function sha256Of(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}
