/** For each state, the states that it may go to, and the causes for which it may. */
export type Transitions<State extends string, Cause extends string> = Record<
  State,
  Partial<Record<State, readonly Cause[]>>
>;

/** Every cause that a table of transitions names. */
export type CauseIn<Table> = {
  [From in keyof Table]: Extract<Table[From][keyof Table[From]], readonly string[]>[number];
}[keyof Table];

/** Throws on a transition that is not declared, which is a fault in a rule. Nothing is then written. */
export function requireDeclared<State extends string, Cause extends string>(
  transitions: Transitions<NoInfer<State>, NoInfer<Cause>>,
  step: { subject: string; from: State; to: State; cause: Cause },
): void {
  const { subject, from, to, cause } = step;
  if (!transitions[from][to]?.includes(cause))
    throw new Error(`${subject} may not go from ${from} to ${to} for the cause "${cause}"`);
}

export function isIn<State extends string>(
  { state }: { state: State },
  ...states: NoInfer<State>[]
): boolean {
  return states.includes(state);
}
