import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { ensurePrograms } from '../../sandbox/stores/programs.ts';
import { startPostgres } from '../../sandbox/stores/stores.ts';
import { openDatabase } from '../../src/platform/db/database.ts';
import { createLog } from '../../src/platform/log.ts';
import { ROOT } from '../support/processes.ts';

const NOTICE = 'Made from the migrations by `npm run docs`. Do not edit.';
const TYPES = 'src/platform/db/tables.ts';

function dumpOf(url) {
  const options = ['--schema-only', '--no-owner', '--no-privileges', '--exclude-table=kysely_*'];
  const dump = execFileSync(join(ensurePrograms().postgres, 'pg_dump'), [...options, url], {
    encoding: 'utf8',
  });
  // What differs between versions and builds of Postgres is left out.
  const statements = dump
    .replace(/^(--|SET |SELECT pg_catalog|\\|.* SET COMPRESSION ).*\n/gm, '')
    .replaceAll('public.', '')
    .replace(/\n{3,}/g, '\n\n');
  return `-- ${NOTICE}\n\n${statements.trim()}\n`;
}

/** The words that each column's CHECK allows, as a union, by `table.column`. */
async function unionsOf(db) {
  const { rows } = await sql`
    select conrelid::regclass::text as table, pg_get_constraintdef(oid) as definition from pg_constraint where contype = 'c'
  `.execute(db);
  return new Map(
    rows.flatMap(({ table, definition }) => {
      const [, column, list] = /^CHECK \(\((\w+) = ANY \(ARRAY\[([^\]]*)\]\)\)\)$/.exec(definition) ?? [];
      return column ? [[`${table}.${column}`, list.match(/'[^']*'/g).join(' | ')]] : [];
    }),
  );
}

// As the driver gives them. JSON is written as text, and its shape belongs to the feature that owns the table.
const DRIVER_TYPES = {
  _text: 'string[]',
  bool: 'boolean',
  bytea: 'Buffer',
  int4: 'number',
  int8: 'number',
  json: 'Json',
  jsonb: 'Json',
  message: 'StoredMessage',
  text: 'string',
  timestamptz: 'Date',
  tsvector: 'string',
  uuid: 'string',
};

const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const typeName = (table) => `${camel(`_${table}`)}Table`;

// kysely-codegen cannot give these types: its overrides need a compiler API that TypeScript 7 lacks.
async function typesOf(db) {
  const unions = await unionsOf(db);
  const tables = await db.introspection.getTables();

  function fieldOf(table, { name, dataType, isNullable, hasDefaultValue, comment }) {
    const type = unions.get(`${table}.${name}`) ?? DRIVER_TYPES[dataType];
    if (!type) throw new Error(`${table}.${name}: add ${dataType} to DRIVER_TYPES`);
    const value = isNullable ? `${type} | null` : type;
    const isGenerated = hasDefaultValue || identities.includes(`${table}.${name}`);
    return `${comment ? `/** ${comment} */\n` : ''}${camel(name)}: ${isGenerated ? `Generated<${value}>` : value};`;
  }

  const { rows } = await sql`
    select table_name || '.' || column_name as name from information_schema.columns where is_identity = 'YES'
  `.execute(db);
  const identities = rows.map(({ name }) => name);
  const source = [
    `// ${NOTICE}`,
    "import type { ColumnType, Generated } from 'kysely';\nimport type { Message } from '../message.ts';",
    'type StoredMessage = ColumnType<Message, string, string>;',
    'type Json = ColumnType<unknown, string, string>;',
    `export interface Tables {\n${tables.map(({ name }) => `${camel(name)}: ${typeName(name)};`).join('\n')}}`,
    ...tables.map(
      ({ name, columns }) =>
        `export interface ${typeName(name)} {\n${columns.map((column) => fieldOf(name, column)).join('\n')}}`,
    ),
  ];
  return execFileSync('npx', ['biome', 'format', `--stdin-file-path=${TYPES}`], {
    input: source.join('\n\n'),
    encoding: 'utf8',
  });
}

export function migrationList() {
  const folder = `${ROOT}src/platform/db/migrations`;
  const entries = readdirSync(folder)
    .sort()
    .map((file) => [
      file.replace('.ts', ''),
      /^export const (\w+)/m.exec(readFileSync(`${folder}/${file}`, 'utf8'))[1],
    ]);
  return [
    `// Made from the folder of the same name by \`npm run docs\`. Do not edit.\n`,
    ...entries.map(([name, script]) => `import { ${script} } from './migrations/${name}.ts';`),
    '\nexport const MIGRATIONS: Record<string, string> = {',
    ...entries.map(([name, script]) => `  '${name}': ${script},`),
    '};\n\nexport const NEWEST_MIGRATION = Object.keys(MIGRATIONS).at(-1) as string;\n',
  ].join('\n');
}

/** Applies the migrations to an empty database, and gives its schema and its table types, by their paths. */
export async function schemaFiles() {
  const { migrate } = await import('../../src/platform/db/migrate.ts');
  const postgres = await startPostgres();
  const log = createLog('silent');
  const db = openDatabase(postgres, log, { size: 1 }).withoutPlugins();
  try {
    await migrate(postgres, log);
    return { 'docs/schema.sql': dumpOf(postgres.url), [TYPES]: await typesOf(db) };
  } finally {
    await db.destroy();
    await postgres.remove();
  }
}
