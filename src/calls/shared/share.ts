import type { Erp } from '../../ports/erp.ts';
import { takeLock } from './lock.ts';
import { getStored, type Stores, setStored } from './store.ts';

/** Gives a connector its `store` and `lock`. It is loaded with the settings, before any store is open. */
export function shareStores(stores: Stores, erp: Erp | undefined): void {
  erp?.share?.({
    get: (key) => getStored(stores, key),
    set: (key, value) => setStored(stores, key, value),
    lock: (name, isWanted) => takeLock(stores.db, name, erp.limit.timeout, isWanted),
  });
}
