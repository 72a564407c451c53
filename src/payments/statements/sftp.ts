import { once } from 'node:events';
import { posix } from 'node:path';
import type { Readable } from 'node:stream';
import { promisify } from 'node:util';
import type { FileEntryWithStats, ServerHostKeyAlgorithm, SFTPWrapper } from 'ssh2';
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

type Access = Settings['statements'];

interface Limits {
  withinMs: number;
  signal?: AbortSignal;
}

interface HostKey {
  fingerprint: string;
  /** Those by which a server shows a key of this type. */
  algorithms: ServerHostKeyAlgorithm[];
}

/**
 * Logs in only to a server that has a pinned key, so that neither the login nor the file can be another's. A server
 * shows one of its keys at a connection, and a fingerprint does not tell its key's type. So each type is asked for in turn.
 */
export async function withSftp<T>(
  access: Access,
  limits: Limits,
  use: (server: SftpServer) => Promise<T>,
): Promise<T> {
  const endsAt = performance.now() + limits.withinMs;
  const strangers: HostKey[] = [];
  for (;;) {
    const unwanted = strangers.flatMap(({ algorithms }) => algorithms);
    let shown: HostKey | undefined;
    const isPinned = (key: Buffer): boolean => {
      shown = hostKeyOf(key);
      return access.hostKeys.includes(shown.fingerprint);
    };
    try {
      const left = { ...limits, withinMs: Math.max(endsAt - performance.now(), 0) };
      return await connected(access, left, { unwanted, isPinned }, use);
    } catch (error) {
      if (shown ? access.hostKeys.includes(shown.fingerprint) : strangers.length === 0) throw error;
      limits.signal?.throwIfAborted();
      if (!shown || shown.algorithms.some((algorithm) => unwanted.includes(algorithm)))
        throw new Failure(
          DAILY_FILE.unknownKey({ key: strangers.map(({ fingerprint }) => fingerprint).join(', ') }),
        );
      strangers.push(shown);
    }
  }
}

function hostKeyOf(key: Buffer): HostKey {
  // A key begins with the length and the name of its type.
  const type = key.toString('latin1', 4, 4 + key.readUInt32BE(0)) as ServerHostKeyAlgorithm;
  return {
    fingerprint: fingerprintOf(key),
    algorithms: type === 'ssh-rsa' ? ['rsa-sha2-512', 'rsa-sha2-256', type] : [type],
  };
}

async function connected<T>(
  { url = '', privateKey }: Access,
  { withinMs, signal }: Limits,
  { unwanted, isPinned }: { unwanted: ServerHostKeyAlgorithm[]; isPinned: (key: Buffer) => boolean },
  use: (server: SftpServer) => Promise<T>,
): Promise<T> {
  const { hostname, port, username, password } = new URL(url);
  const client = new (await import('ssh2')).default.Client();
  // Only the first hidden question gets the password. A later one asks for something else, such as a new password.
  const answers = [decodeURIComponent(password)];
  client.on('keyboard-interactive', (_name, _instructions, _language, prompts, finish) =>
    finish(prompts.map(({ echo }) => (echo ? '' : (answers.pop() ?? '')))),
  );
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
      ...(password && { password: decodeURIComponent(password), tryKeyboard: true }),
      ...(privateKey && { privateKey }),
      keepaliveInterval: 15 * SECOND,
      algorithms: { serverHostKey: { append: [], prepend: [], remove: unwanted } },
      hostVerifier: isPinned,
    });
    await once(client, 'ready');
    const sftp = await promisify<SFTPWrapper>(client.sftp.bind(client))();
    return use({ list: (named) => list(sftp, named) });
  }

  try {
    return await Promise.race([lost, work()]);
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
