import type { Format } from './setting-formats.ts';

export type Environment = Record<string, string | undefined>;

export interface Reader {
  isSet: (name: string) => boolean;
  optional: <T>(name: string, format: Format<T>) => T | undefined;
  required: <T>(name: string, format: Format<T>, fallback?: string) => T;
}

/** A wrong value is noted and reading goes on, so that one run reports them all. */
export function createReader(environment: Environment, problems: string[]): Reader {
  const isSet = (name: string): boolean => Boolean(environment[name]?.trim());

  function optional<T>(name: string, format: Format<T>): T | undefined {
    if (!isSet(name)) return undefined;
    const { data, error } = format.safeParse(environment[name]?.trim());
    if (error) problems.push(`${name} ${error.issues[0]?.message}`);
    return data;
  }

  function required<T>(name: string, format: Format<T>, fallback?: string): T {
    if (!isSet(name) && fallback === undefined) problems.push(`${name} is required`);
    return optional(name, format) ?? (format.safeParse(fallback).data as T);
  }

  return { isSet, optional, required };
}
