import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { replying, serve } from '../sandbox/server.ts';
import { ensurePrograms } from '../sandbox/stores/programs.ts';
import { withCluster } from './support/cluster.ts';
import { eventually } from './support/eventually.ts';
import { launch, ROOT } from './support/processes.ts';

// Installs Vigia outside the checkout, from a tarball and from the last commit, and has each deliver an order.

// As on a machine with no C compiler. The native addons are all optional, and building them took most of the time.
const env = { ...process.env, CC: 'false', CXX: 'false', npm_config_audit: 'false' };
const npm = (cwd, ...args) =>
  execFileSync('npm', args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }).trim();
const { postgres, redis } = ensurePrograms();
const PATH = [process.env.PATH, postgres, dirname(redis)].join(delimiter);

const SOURCES = {
  'npm pack': (folder) =>
    join(folder, npm(ROOT, 'pack', '--silent', '--pack-destination', folder).split('\n').at(-1)),
  'a git URL': () => `git+file://${ROOT}`,
};

// It compiles only if the package's types are real ones, and not `any`.
const MISUSE = `import type { InsertResult, Order } from 'vigia/connector';
// @ts-expect-error
export const result: InsertResult = { kind: 'probably' };
// @ts-expect-error
export const name = (order: Order) => order.customer?.nmae;`;

async function followConnectorGuide(folder) {
  const guide = readFileSync(join(folder, 'node_modules/vigia/docs/orders/erp.md'), 'utf8');
  writeFileSync(join(folder, 'erp.ts'), /```ts\n(.*?)```/s.exec(guide)[1]);
  writeFileSync(join(folder, 'misuse.ts'), MISUSE);
  const options = /npx tsc (.*?)`/.exec(guide)[1].split(' ');
  execFileSync(`${ROOT}node_modules/.bin/tsc`, [...options, 'misuse.ts'], { cwd: folder, stdio: 'inherit' });

  const orders = [];
  const erp = await serve(({ method, url, body }) => {
    if (method === 'POST')
      return replying(200, { id: orders.push({ id: orders.length + 1, ...JSON.parse(body) }) });
    return replying(
      200,
      orders.filter(({ numeroLoja }) => numeroLoja === url.searchParams.get('numeroLoja')),
    );
  });
  const program = join(folder, 'node_modules/vigia/dist/cli/main.js');
  const settings = { ERP_CONNECTOR: join(folder, 'erp.js'), ERP_URL: erp.url };
  await withCluster(
    { types: ['web', 'worker'], program, env: settings },
    async ({ pied, order, orderReaches }) => {
      await pied.save('260090001');
      await orderReaches('260090001', 'captured');
      await pied.pay('260090001');
      await eventually(async () => Boolean((await order('260090001')).readBackAt));
    },
  ).finally(erp.stop);
  if (orders.length !== 1) throw new Error(`The ERP has ${orders.length} orders`);
}

for (const [source, specOf] of Object.entries(SOURCES)) {
  const folder = mkdtempSync(join(tmpdir(), 'vigia-'));
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  npm(folder, 'install', '--prefer-offline', specOf(folder));
  const sandbox = launch(
    join(folder, 'node_modules/.bin/vigia'),
    ['sandbox', '--play', 'orders'],
    { PATH, PORT: '0' },
    { cwd: folder },
  );
  try {
    await sandbox.printed(/order 260090001 +delivered/);
    console.log(`Installed from ${source}, the sandbox delivers an order.`);
    await followConnectorGuide(folder);
    console.log("The guide's connector compiles against it, and delivers an order.");
  } finally {
    sandbox.signal('SIGINT');
    await sandbox.exited;
    rmSync(folder, { recursive: true });
  }
}

const clone = mkdtempSync(join(tmpdir(), 'vigia-'));
try {
  execFileSync('git', ['clone', '--quiet', ROOT, clone]);
  npm(clone, 'ci', '--omit=dev', '--prefer-offline');
  console.log('In a clone, `npm ci --omit=dev` succeeds.');
} finally {
  rmSync(clone, { recursive: true });
}
