import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { ensurePrograms } from '../../sandbox/stores/programs.ts';
import { ROOT } from '../support/processes.ts';
import { RELEASES } from './releases.ts';

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, stdio: ['ignore', 2, 2] });

function build({ commit, name, folder }) {
  if (spawnSync('git', ['cat-file', '-e', `${commit}^{commit}`], { cwd: ROOT }).status !== 0) {
    throw new Error(
      `The upgrade tests build release ${name}, and this clone does not hold that commit. ` +
        'If the clone is shallow, run `git fetch --unshallow`.',
    );
  }
  console.log(`Building release ${name}, once…`);
  // Under another name until it is whole, so that an interrupted build is never taken for a finished one.
  const draft = `${folder}.draft`;
  for (const leftover of [draft, folder]) rmSync(leftover, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  run(ROOT, 'git', 'archive', '--output', `${draft}/source.tar`, commit);
  run(draft, 'tar', '-xf', 'source.tar');
  rmSync(`${draft}/source.tar`);
  run(draft, 'npm', 'ci', '--include=dev', '--ignore-scripts', '--prefer-offline');
  run(draft, 'npm', 'run', '--silent', 'build');
  renameSync(draft, folder);
}

export default function setup() {
  // Here, so that two test files never install Postgres and Redis at once.
  ensurePrograms();
  for (const release of RELEASES) if (!existsSync(release.program)) build(release);
}
