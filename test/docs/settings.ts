import { readAll } from '../../cli/wiring.ts';
import { readEnvironment } from '../../src/platform/config/reader.ts';
import { readSettings } from '../../src/platform/config/settings.ts';
import { blocksOf, code, listed, table } from './markdown.ts';

const STORES = { DATABASE_URL: 'postgres://127.0.0.1/none', REDIS_URL: 'redis://127.0.0.1' };

/** What a process declares as it starts. An adapter's settings come first, since they turn their system on. */
export function declaredSettings() {
  const [ofAdapters, ofCore] = [[], []];
  readEnvironment(STORES, (reader) => {
    const noting = (list) => ({
      ...reader,
      read(topic, settings) {
        list.push(...Object.entries(settings).map(([name, setting]) => ({ name, topic, ...setting })));
        return reader.read(topic, settings);
      },
    });
    readSettings(noting(ofCore));
    readAll(noting(ofAdapters));
  });
  return [...ofAdapters.filter(({ name }) => !ofCore.some((core) => core.name === name)), ...ofCore];
}

function rowOf({ name, default: usual, required, needs, meaning }) {
  const unset = required ? 'required' : '';
  return [
    code(name),
    usual ? code(usual) : unset,
    needs ? `${meaning} It needs ${listed(needs.map(code))}.` : meaning,
  ];
}

export const settingBlocks = () =>
  blocksOf(
    declaredSettings(),
    ({ topic }) => topic,
    (settings) => table(['Name', 'Default', 'Meaning'], settings.map(rowOf)),
  );
