import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { freePort } from '../../sandbox/stores/daemon.ts';
import { isRoot } from '../../sandbox/stores/home.ts';
import { eventually } from './eventually.ts';
import { findProgram, launch } from './processes.ts';

export const SSHD = findProgram('sshd');

/** Debian's libpam-wrapper, with which OpenSSH checks a password against a file of the test's and not the machine's. */
export const PAM_MATRIX = (existsSync('/usr/lib') ? readdirSync('/usr/lib') : [])
  .map((folder) => `/usr/lib/${folder}/pam_wrapper/pam_matrix.so`)
  .find(existsSync);
if (!PAM_MATRIX && process.env.REQUIRE_PROGRAMS) throw new Error('libpam-wrapper is not installed');
if (!PAM_MATRIX)
  process.stdout.write('Skipping the tests that need libpam-wrapper, which is not installed.\n');

const KEY_TYPES = ['ed25519', 'ecdsa', 'rsa'];

/** Gives the environment in which OpenSSH takes that password. */
function pamWith(home, password) {
  const [folder, passwords] = [join(home, 'pam'), join(home, 'passwords')];
  mkdirSync(folder);
  writeFileSync(passwords, `${userInfo().username}:${password}:sshd\n`);
  const rules = [
    `auth required ${PAM_MATRIX} passdb=${passwords}`,
    'account required pam_permit.so',
    'session required pam_permit.so',
  ];
  writeFileSync(join(folder, 'sshd'), `${rules.join('\n')}\n`);
  return { LD_PRELOAD: 'libpam_wrapper.so', PAM_WRAPPER: '1', PAM_WRAPPER_SERVICE_DIR: folder };
}

/**
 * Real OpenSSH on loopback, with a host key of each usual type. It serves only SFTP, read-only, to one key of its
 * own. Given a `password`, it takes only that, and asks for it by keyboard-interactive.
 */
export async function startSshd({ password } = {}) {
  const [home, port] = [mkdtempSync(join(tmpdir(), 'vigia-')), await freePort()];
  const keygen = (...args) => execFileSync('ssh-keygen', args, { cwd: home, encoding: 'utf8' });
  for (const type of KEY_TYPES) keygen('-q', '-t', type, '-N', '', '-f', type);
  keygen('-q', '-t', 'ed25519', '-N', '', '-f', 'user');
  const folder = join(home, 'files');
  mkdirSync(folder);
  // Run by root, it needs the folder that its package's service would make.
  if (isRoot()) mkdirSync('/run/sshd', { recursive: true });
  const settings = [
    `ListenAddress 127.0.0.1:${port}`,
    ...KEY_TYPES.map((type) => `HostKey ${home}/${type}`),
    `AuthorizedKeysFile ${home}/user.pub`,
    ...(password
      ? ['AuthenticationMethods keyboard-interactive', 'UsePAM yes', 'PermitRootLogin yes']
      : ['AuthenticationMethods publickey']),
    'PidFile none',
    'StrictModes no',
    'DisableForwarding yes',
    'Subsystem sftp internal-sftp',
    'ForceCommand internal-sftp -R',
  ];
  writeFileSync(join(home, 'config'), settings.join('\n'));
  const server = launch(
    SSHD,
    ['-D', '-e', '-f', join(home, 'config')],
    password ? pamWith(home, password) : {},
  );
  await eventually(() => server.stderr.includes('Server listening'));
  const read = (name) => readFileSync(join(home, name), 'utf8');
  return {
    folder,
    url: `sftp://${userInfo().username}@127.0.0.1:${port}${folder}`,
    hostKey: read('ed25519.pub'),
    fingerprints: Object.fromEntries(
      KEY_TYPES.map((type) => [type, keygen('-l', '-f', `${type}.pub`).split(' ')[1]]),
    ),
    privateKey: read('user'),
    logins: () => server.stderr.split('Accepted ').length - 1,
    stop: () => server.kill().then(() => rmSync(home, { recursive: true })),
  };
}
