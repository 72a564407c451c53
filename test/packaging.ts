import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { ensurePrograms } from '../sandbox/stores/programs.ts';
import { launch, ROOT } from './support/processes.ts';

// Installs Vigia outside the checkout, from a tarball and from the last commit, and has each deliver an order.

const npm = (cwd, ...args) =>
  execFileSync('npm', args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }).trim();
const { postgres, redis } = ensurePrograms();
const PATH = [process.env.PATH, postgres, dirname(redis)].join(delimiter);

const SOURCES = {
  'npm pack': (folder) =>
    join(folder, npm(ROOT, 'pack', '--silent', '--pack-destination', folder).split('\n').at(-1)),
  'a git URL': () => `git+file://${ROOT}`,
};

for (const [source, specOf] of Object.entries(SOURCES)) {
  const folder = mkdtempSync(join(tmpdir(), 'vigia-'));
  writeFileSync(join(folder, 'package.json'), '{}');
  npm(folder, 'install', '--prefer-offline', specOf(folder));
  const sandbox = launch(
    join(folder, 'node_modules/.bin/vigia'),
    ['sandbox', '--play', 'orders'],
    { PATH, PORT: '0' },
    { cwd: folder },
  );
  try {
    await sandbox.printed(/order 260090001 +delivered/);
    console.log(`Installed from ${source}, the sandbox delivers an order.`);
  } finally {
    sandbox.signal('SIGINT');
    await sandbox.exited;
    rmSync(folder, { recursive: true });
  }
}
