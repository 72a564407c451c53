import type { Format } from './formats.ts';

export type Environment = Record<string, string | undefined>;

export interface Reader {
  isSet: (name: string) => boolean;
  optional: <T>(name: string, format: Format<T>) => T | undefined;
  required: <T>(name: string, format: Format<T>, fallback?: string) => T;
  /** For settings that are useless apart: each is required once the other is set. */
  paired: <T>(name: string, other: string, format: Format<T>) => T | undefined;
}

/** A wrong value is noted and reading goes on, so that one error names them all. */
export function readEnvironment<T>(environment: Environment, read: (reader: Reader) => T): T {
  const problems: string[] = [];
  const settings = read(createReader(environment, problems));
  if (problems.length > 0) throw new Error(`Wrong settings: ${problems.join('; ')}`);
  return settings;
}

function createReader(environment: Environment, problems: string[]): Reader {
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

  function paired<T>(name: string, other: string, format: Format<T>): T | undefined {
    return isSet(other) ? required(name, format) : optional(name, format);
  }

  return { isSet, optional, required, paired };
}
