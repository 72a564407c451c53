import { chooseSystems } from '../../../cli/wiring.ts';
import { secondAcquirer } from './adapter.ts';

/** The one line that `cli/wiring.ts` would gain. */
export const withSecondAcquirer = (reader, settings) => ({
  ...chooseSystems(reader, settings),
  acquirer: secondAcquirer(reader),
});
