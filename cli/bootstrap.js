// Makes a fresh clone runnable: installs the packages if they are missing, then builds.
// Plain JavaScript, because it runs before the compiler is there.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const root = new URL('..', import.meta.url);
// `tsc` alone proves nothing: a dependency brings it as an optional peer, even with `--omit=dev`.
const hasCompiler = ['.bin/tsc', '@types/express'].every((path) =>
  existsSync(new URL(`node_modules/${path}`, root)),
);

function npm(...args) {
  const { status } = spawnSync('npm', args, { cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (!hasCompiler) {
  // `npm ci --omit=dev` runs `prepare` too, and must not bring the development packages back.
  if (process.argv.includes('--if-compiler')) process.exit(0);
  console.error('Installing the npm packages…');
  npm('ci', '--include=dev', '--ignore-scripts');
}
npm('run', '--silent', 'build');
