import { startWeb, WEB_POOL_SIZE } from '../src/web/server.ts';
import { runService } from './service.ts';

export function web(): Promise<void> {
  return runService({ poolSize: WEB_POOL_SIZE }, startWeb);
}
