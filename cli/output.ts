export interface Output {
  json?: boolean;
}

/** Prints a result as JSON or for a person, as asked. */
export function print({ json }: Output, result: unknown, text: string): void {
  console.log(json ? JSON.stringify(result) : text);
}
