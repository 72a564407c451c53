import type { Settings } from './config/settings.ts';
import type { Operator } from './roles.ts';

// Who may log in, and as what, is wholly in the settings.

type People = Pick<Settings['web'], 'operators' | 'roles' | 'signOn'>;

/** For a name that has been let in. One of OPERATORS with no role is an admin. */
export function operatorNamed({ roles }: People, name: string): Operator {
  const given = roles.filter((pair) => pair.name === name.toLowerCase()).map(({ role }) => role);
  return { name, roles: given.length > 0 ? [...new Set(given)] : ['admin'] };
}

/** The e-mail addresses that single sign-on lets in. */
export function signOnNames({ roles, signOn }: People): string[] {
  return signOn ? [...new Set(roles.map(({ name }) => name).filter((name) => name.includes('@')))] : [];
}

export function everyName(people: People): string[] {
  return [...new Set([...people.operators.map(({ name }) => name), ...signOnNames(people)])];
}

/** A role for someone who cannot log in may be left over, or may be a misspelling that leaves an admin. */
export function strayRolesWarning(people: People): string | undefined {
  const names = everyName(people);
  const named = new Set(people.roles.map(({ name }) => name));
  const strays = [...named].filter((stray) => names.every((name) => name.toLowerCase() !== stray));
  if (strays.length === 0) return undefined;
  const admins = names.filter((name) => !named.has(name.toLowerCase()));
  const risk = admins.length > 0 ? `; these have no role, and so are admins: ${admins.join(', ')}` : '';
  return `OPERATOR_ROLES names ${strays.join(', ')}, who cannot log in${risk}`;
}
