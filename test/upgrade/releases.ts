import { inCache } from '../support/cache.ts';

/** The commits that may be running in production. Every upgrade test runs once for each. */
const COMMITS = ['aae4a87e170a4cc8c7e94e772f24c17deae956f9', '55abfd20118be2d789fd6ad38e2cb8e1f8a47ab4'];

export const RELEASES = COMMITS.map((commit) => {
  const folder = inCache(`release-${commit}`);
  const name = commit.slice(0, 7);
  return { commit, name, folder, program: `${folder}/dist/cli/main.js`, template: `release_${name}` };
});

/** Those with partial refunds, read-backs and care after a restore, which the first release lacks. */
export const LATER_RELEASES = RELEASES.slice(1);
