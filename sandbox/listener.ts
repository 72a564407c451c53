import { createFaults, type Faults } from './faults.ts';
import { type Call, type Server, serve, type Wait } from './server.ts';

/** Stands for whoever Vigia tells things to: a chat channel, the shop, a heartbeat monitor. */
export interface Listener<Json> extends Server {
  received: (Call & { json: Json; at: Date })[];
  faults: Faults;
  onReceive?: (json: Json) => void;
}

export async function startListener<Json>(now: () => Date, wait?: Wait): Promise<Listener<Json>> {
  const server = await serve(
    (call) => ({
      fault: listener.faults.take(call.body),
      act() {
        const json = JSON.parse(call.body || 'null') as Json;
        listener.received.push({ ...call, json, at: now() });
        listener.onReceive?.(json);
        return { status: 200 };
      },
    }),
    wait,
  );
  const listener: Listener<Json> = { ...server, received: [], faults: createFaults() };
  return listener;
}
