export function isIn<State extends string>(
  { state }: { state: State },
  ...states: NoInfer<State>[]
): boolean {
  return states.includes(state);
}
