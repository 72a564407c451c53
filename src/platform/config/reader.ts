import type { Format } from './formats.ts';

export type Environment = Record<string, string | undefined>;

/** One environment variable. `npm run docs` makes its row in docs/reference/settings.md from this. */
export interface Setting<T = unknown> {
  format: Format<T>;
  /** Written as a user would write it. */
  default?: string;
  required?: true;
  /** The settings that become required once this one is set. */
  needs?: string[];
  /** Whole sentences, in Markdown. Where there is no default, they say what happens while it is unset. */
  meaning: string;
}

/** Each has its table in docs/reference/settings.md. */
export type Topic =
  | 'stores'
  | 'web'
  | 'process'
  | 'alerts'
  | 'time'
  | 'pace'
  | 'pied'
  | 'watchdog'
  | 'erp'
  | 'cielo'
  | 'payments'
  | 'statements';

type Values<Declared extends Record<string, Setting>> = {
  [Name in keyof Declared]: Declared[Name] extends Setting<infer T>
    ? T | (Declared[Name] extends { default: string } | { required: true } ? never : undefined)
    : never;
};

export interface Reader {
  /** Declares settings, and gives their values. Call it whatever else is set, or they will be missing from the manual. */
  read: <Declared extends Record<string, Setting>>(topic: Topic, settings: Declared) => Values<Declared>;
  isSet: (name: string) => boolean;
  /** For a setting that is required only by another's value. */
  demand: (name: string) => void;
}

/** A wrong value is noted and reading goes on, so that one error names them all. */
export function readEnvironment<T>(environment: Environment, readAll: (reader: Reader) => T): T {
  const problems = new Set<string>();
  const settings = readAll(createReader(environment, problems));
  if (problems.size > 0) throw new Error(`Wrong settings: ${[...problems].join('; ')}`);
  return settings;
}

function createReader(environment: Environment, problems: Set<string>): Reader {
  const isSet = (name: string): boolean => Boolean(environment[name]?.trim());

  function demand(name: string): void {
    if (!isSet(name)) problems.add(`${name} is required`);
  }

  function valueOf(name: string, { format, default: usual, required, needs = [] }: Setting): unknown {
    if (required) demand(name);
    if (isSet(name)) {
      needs.forEach(demand);
      const { data, error } = format.safeParse(environment[name]?.trim());
      if (!error) return data;
      problems.add(`${name} ${error.issues[0]?.message}`);
    }
    return usual === undefined ? undefined : format.parse(usual);
  }

  function read<Declared extends Record<string, Setting>>(_: Topic, settings: Declared): Values<Declared> {
    const values = Object.entries(settings).map(([name, setting]) => [name, valueOf(name, setting)]);
    return Object.fromEntries(values) as Values<Declared>;
  }

  return { read, isSet, demand };
}
