import { once } from 'node:events';
import { posix } from 'node:path';
import type { Readable } from 'node:stream';
import { promisify } from 'node:util';
import type { FileEntryWithStats, SFTPWrapper } from 'ssh2';
import { fingerprintOf } from '../../platform/config/formats.ts';
import type { Settings } from '../../platform/config/settings.ts';
import { Failure } from '../../platform/failure.ts';
import { SECOND } from '../../platform/time.ts';
import { DAILY_FILE } from '../messages.ts';

export interface RemoteFile {
  name: string;
  bytes: number;
  changedAt: Date;
  open: () => Readable;
}

export interface SftpServer {
  /** The files that a URL names, newest first. A `*` in the file's name stands for any text. */
  list: (url: string) => Promise<RemoteFile[]>;
}

/** Logs in only to a server that has a pinned key, so that neither the login nor the file can be another's. */
export async function withSftp<T>(
  { url = '', hostKeys, privateKey }: Settings['statements'],
  { withinMs, signal }: { withinMs: number; signal?: AbortSignal },
  use: (server: SftpServer) => Promise<T>,
): Promise<T> {
  const { hostname, port, username, password } = new URL(url);
  const client = new (await import('ssh2')).default.Client();
  let stranger: string | undefined;
  // Whatever is waiting on the server ends when the connection does.
  const lost = new Promise<never>((_, reject) => {
    client.on('error', reject).on('close', () => reject(new Failure(DAILY_FILE.hungUp())));
  });
  const hangUp = (): unknown => client.destroy();
  // A plain timer. Inside `AbortSignal.any`, Node 20 loses a timeout in a garbage collection.
  const timer = setTimeout(hangUp, withinMs);
  signal?.addEventListener('abort', hangUp);

  async function work(): Promise<T> {
    client.connect({
      host: hostname.replace(/^\[|\]$/g, ''),
      port: Number(port) || 22,
      username: decodeURIComponent(username),
      ...(password && { password: decodeURIComponent(password) }),
      ...(privateKey && { privateKey }),
      keepaliveInterval: 15 * SECOND,
      hostVerifier(key: Buffer) {
        if (!hostKeys.includes(fingerprintOf(key))) stranger = fingerprintOf(key);
        return stranger === undefined;
      },
    });
    await once(client, 'ready');
    const sftp = await promisify<SFTPWrapper>(client.sftp.bind(client))();
    return use({ list: (named) => list(sftp, named) });
  }

  try {
    return await Promise.race([lost, work()]);
  } catch (error) {
    throw stranger ? new Failure(DAILY_FILE.unknownKey({ key: stranger })) : error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', hangUp);
    hangUp();
  }
}

async function list(sftp: SFTPWrapper, url: string): Promise<RemoteFile[]> {
  // As with curl, a path that begins with ~ is under the login's own folder.
  const { dir, base } = posix.parse(decodeURIComponent(new URL(url).pathname).replace(/^\/~\//, './'));
  const pattern = new RegExp(
    `^${base
      .split('*')
      .map((part) => part.replace(/\W/g, '\\$&'))
      .join('.*')}$`,
    'i',
  );
  const entries = await promisify<string, FileEntryWithStats[]>(sftp.readdir.bind(sftp))(dir);
  return entries
    .filter(({ filename, attrs }) => pattern.test(filename) && !attrs.isDirectory())
    .map(({ filename: name, attrs }) => ({
      name,
      bytes: attrs.size,
      changedAt: new Date(attrs.mtime * SECOND),
      // Whoever reads it gets its error. One that fails before that, or is never read, must not end the process.
      open: () => sftp.createReadStream(posix.join(dir, name)).on('error', () => {}),
    }))
    .sort((a, b) => b.changedAt.getTime() - a.changedAt.getTime() || b.name.localeCompare(a.name));
}
