import { execFile, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { promisify } from 'node:util';
import { ROOT } from '../support/processes.ts';
import { RELEASES } from './releases.ts';

const run = (cwd, program, ...args) => promisify(execFile)(program, args, { cwd });

async function build({ commit, name, folder }) {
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
  await run(ROOT, 'git', 'archive', '--output', `${draft}/source.tar`, commit);
  await run(draft, 'tar', '-xf', 'source.tar');
  rmSync(`${draft}/source.tar`);
  await run(draft, 'npm', 'ci', '--include=dev', '--ignore-scripts', '--prefer-offline', '--no-audit');
  await run(draft, 'npm', 'run', '--silent', 'build');
  renameSync(draft, folder);
}

/** Builds those that are not in the cache. */
export const buildReleases = () =>
  Promise.all(RELEASES.filter(({ program }) => !existsSync(program)).map(build));
