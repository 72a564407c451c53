import { ROOT } from '../support/processes.ts';

/** The commits that may be running in production. Every upgrade test runs once for each. */
const COMMITS = ['aae4a87e170a4cc8c7e94e772f24c17deae956f9', '55abfd20118be2d789fd6ad38e2cb8e1f8a47ab4'];

export const RELEASES = COMMITS.map((commit) => {
  const folder = `${ROOT}.vigia/releases/${commit}`;
  return { commit, name: commit.slice(0, 7), folder, program: `${folder}/dist/cli/main.js` };
});
