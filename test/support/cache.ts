import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** For what is slow to make and is the same for every clone. The name must change whenever the content would. */
export function inCache(name) {
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'vigia');
  mkdirSync(folder, { recursive: true });
  return join(folder, name);
}
