import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { freePort } from '../../sandbox/stores/daemon.ts';
import { isRoot } from '../../sandbox/stores/home.ts';
import { eventually } from './eventually.ts';
import { findProgram, launch } from './processes.ts';

export const SSHD = findProgram('sshd');

/** Real OpenSSH on loopback. It serves only SFTP, read-only, to one key of its own. */
export async function startSshd() {
  const [home, port] = [mkdtempSync(join(tmpdir(), 'vigia-')), await freePort()];
  const keygen = (...args) => execFileSync('ssh-keygen', args, { cwd: home, encoding: 'utf8' });
  for (const name of ['host', 'user']) keygen('-q', '-t', 'ed25519', '-N', '', '-f', name);
  const folder = join(home, 'files');
  mkdirSync(folder);
  // Run by root, it needs the folder that its package's service would make.
  if (isRoot()) mkdirSync('/run/sshd', { recursive: true });
  const settings = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${home}/host`,
    `AuthorizedKeysFile ${home}/user.pub`,
    'AuthenticationMethods publickey',
    'PidFile none',
    'StrictModes no',
    'DisableForwarding yes',
    'Subsystem sftp internal-sftp',
    'ForceCommand internal-sftp -R',
  ];
  writeFileSync(join(home, 'config'), settings.join('\n'));
  const server = launch(SSHD, ['-D', '-e', '-f', join(home, 'config')]);
  await eventually(() => server.stderr.includes('Server listening'));
  const read = (name) => readFileSync(join(home, name), 'utf8');
  return {
    folder,
    url: `sftp://${userInfo().username}@127.0.0.1:${port}${folder}`,
    hostKey: read('host.pub'),
    fingerprint: keygen('-l', '-f', 'host.pub').split(' ')[1],
    privateKey: read('user'),
    logins: () => server.stderr.split('Accepted publickey').length - 1,
    stop: () => server.kill().then(() => rmSync(home, { recursive: true })),
  };
}
