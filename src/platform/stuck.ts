/**
 * Work that could not go on, with its state already recorded. It fails its job so that Bull Board
 * shows the reason. The message may quote an outside system, so it is never logged.
 */
export class Stuck extends Error {
  override name = 'Stuck';
}
