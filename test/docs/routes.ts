import { z } from 'zod';
import { program } from '../../cli/commands.ts';
import { FEATURES } from '../../src/features.ts';
import { roleFor } from '../../src/platform/http/route.ts';
import { OPERATOR_ROLES } from '../../src/platform/roles.ts';
import { NOTIFICATION } from '../../src/web/notifications.ts';
import { DOCUMENTS, PROBES } from '../../src/web/plain-routes.ts';
import { PIED_WEBHOOK } from '../../src/web/webhook.ts';
import { blocksOf, code } from './markdown.ts';

export const ENDPOINTS = [...PROBES, PIED_WEBHOOK, NOTIFICATION, ...FEATURES.routes, ...DOCUMENTS];

function callerOf(route) {
  const role = roleFor(route);
  const operator = role === 'viewer' ? 'any operator' : `the role ${code(role)}`;
  const callers = { anyone: 'anyone', pied: 'PIED', acquirer: 'the acquirer', shop: 'the shop', operator };
  return callers[route.caller] ?? `the shop or ${operator}`;
}

const CALLERS = ['anyone', 'pied', 'acquirer', 'shop', 'either', 'operator'];
const byCaller = (a, b) =>
  CALLERS.indexOf(a.caller) - CALLERS.indexOf(b.caller) ||
  (a.caller === 'shop' ? 0 : OPERATOR_ROLES.indexOf(roleFor(a)) - OPERATOR_ROLES.indexOf(roleFor(b)));

function routeLine({ method, path, query, summary }) {
  const { properties = {} } = query ? z.toJSONSchema(query, { io: 'input', unrepresentable: 'any' }) : {};
  const filters = Object.keys(properties).filter((name) => !['limit', 'cursor'].includes(name));
  const search = filters.map((name, index) => `${index === 0 ? '?' : '&'}${name}=`).join('');
  return `- ${code(`${method.toUpperCase()} ${path}${search}`)}: ${summary}.`;
}

function commandLine(command) {
  const operands = command.registeredArguments.map((argument) => {
    const name = argument.name() + (argument.variadic ? '...' : '');
    return argument.required ? `<${name}>` : `[${name}]`;
  });
  const options = command.options
    .filter(({ long }) => long !== '--json')
    .map(({ flags, long, argChoices, mandatory }) => {
      const written = argChoices ? `${long} ${argChoices.join('|')}` : flags;
      return mandatory ? written : `[${written}]`;
    });
  const usage = [program.name(), command.name(), ...operands, ...options].join(' ');
  return `- ${code(usage)}: ${command.description().replace(/^./, (first) => first.toUpperCase())}`;
}

export function routeBlocks() {
  const lists = blocksOf(ENDPOINTS.toSorted(byCaller), callerOf, (routes) =>
    routes.map(routeLine).join('\n'),
  );
  return {
    commands: program.commands.map(commandLine).join('\n'),
    routes: Object.entries(lists)
      .map(([caller, list]) => `### For ${caller}\n\n${list}`)
      .join('\n\n'),
  };
}
