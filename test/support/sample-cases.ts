import { FEATURES } from '../../src/features.ts';

/** A case of every kind, in each form that its details take. */
export const sampleCases = FEATURES.cases.flatMap((kind) =>
  kind.examples.details.map((details) => ({ kind, subject: kind.examples.subject, details })),
);
