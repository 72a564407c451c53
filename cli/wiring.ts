import { readAlertChannels } from '../src/adapters/alerts/channels.ts';
import { cieloAcquirer } from '../src/adapters/cielo/cielo.ts';
import { readCieloSettings, readMerchantNumbers } from '../src/adapters/cielo/settings.ts';
import { cieloStatements } from '../src/adapters/cielo/statement/read.ts';
import { contractErp } from '../src/adapters/erp/contract.ts';
import { type ErpSettings, readErpSettings } from '../src/adapters/erp/settings.ts';
import { piedSource, readPiedSettings } from '../src/adapters/pied/pied.ts';
import { readErpFile } from '../src/adapters/sheets/erp-list.ts';
import type { Wiring } from '../src/calls/runtime.ts';
import { FEATURES } from '../src/features.ts';
import { type Environment, type Reader, readEnvironment } from '../src/platform/config/reader.ts';
import { type BaseSettings, readSettings } from '../src/platform/config/settings.ts';
import { ERP_LIMIT, type Erp } from '../src/ports/erp.ts';
import type { Systems } from '../src/ports/systems.ts';
// A stored message is shown even after its connector was taken out of the settings.
import '../src/adapters/erp/messages.ts';
import '../src/adapters/tryton/messages.ts';

// The one place that chooses an adapter for each port, and that decides which outside systems are off.

export function chooseSystems(reader: Reader, settings: BaseSettings): Omit<Systems, 'erp'> {
  const cielo = readCieloSettings(reader, settings);
  return {
    orderSource: piedSource(readPiedSettings(reader), settings.calendar.zone),
    acquirer: cielo && cieloAcquirer(cielo),
    acquirerSetting: 'CIELO_MERCHANT_ID',
    statements: cieloStatements(readMerchantNumbers(reader)),
    alertChannels: readAlertChannels(reader),
    readErpList: readErpFile,
  };
}

async function chooseErp(
  erp: ErpSettings,
  settings: BaseSettings,
  environment: Environment,
): Promise<Erp | undefined> {
  const { connector: name, url } = erp;
  const { rateLimit: perSecond, timeout } = settings.erp;
  const limit = { name: ERP_LIMIT, perSecond, timeout, pauses: settings.timings.inserts.pause };
  if (!name) return url ? contractErp({ ...erp, url }, limit) : undefined;
  const { connectorErp } = await import('../src/adapters/erp/connector/connector.ts');
  return connectorErp({
    name,
    url,
    environment,
    limit,
    isVerbose: ['debug', 'trace'].includes(settings.logLevel),
  });
}

/** Every setting is declared somewhere under this, which is how the manual finds them. */
export function readAll(
  reader: Reader,
  choose = chooseSystems,
): { settings: BaseSettings; erp: ErpSettings; others: Omit<Systems, 'erp'> } {
  const settings = readSettings(reader);
  return { settings, erp: readErpSettings(reader), others: choose(reader, settings) };
}

/** Validates the environment, with one error that names every wrong setting, and then loads the ERP's connector. */
export async function wire(environment: Environment, choose = chooseSystems): Promise<Wiring> {
  const { settings, erp, others } = readEnvironment(environment, (reader) => readAll(reader, choose));
  const systems = { ...others, erp: await chooseErp(erp, settings, environment) };
  const has = {
    orderApi: systems.orderSource.api !== undefined,
    erp: systems.erp !== undefined,
    lookup: systems.erp?.lookUp !== undefined,
    acquirer: systems.acquirer !== undefined,
  };
  const alertRoutes = systems.alertChannels.map(({ name, about, isPager }) => ({ name, about, isPager }));
  return { settings: { ...settings, has, alertRoutes }, systems, features: FEATURES };
}
