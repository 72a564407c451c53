import { promisify } from 'node:util';
import { brotliCompress, brotliDecompress, constants } from 'node:zlib';
import type { Redis } from 'ioredis';
import type { Settings } from '../config/settings.ts';
import type { Context } from '../context.ts';
import { redisInfo } from '../redis.ts';
import { DAY } from '../time.ts';
import { KEYS, type Placed, readLoose } from './keys.ts';

// Each entry repeats its whole record, so a few hundred compressed together take about a tenth of the room. Packing
// them also drops the oldest blocks. The journal thus keeps to its limit for as long as anything adds to it.

const MIB = 2 ** 20;

// A week's backup, and a day to restore it.
const KEPT_FOR = 8 * DAY;

/** How much text is packed into one block. */
export function blockSize({ redis }: Settings): number {
  return Math.ceil(Math.min(MIB / 4, (redis.journalBytes ?? Infinity) / 8));
}

/** Never over half of Redis's memory, so that the spool and the jobs have room. */
async function journalLimit({ redis, settings }: Pick<Context, 'redis' | 'settings'>): Promise<number> {
  const memory = Number((await redisInfo(redis, 'maxmemory')) ?? 0);
  return Math.min(settings.redis.journalBytes ?? (memory / 4 || 256 * MIB), memory / 2 || Infinity);
}

// What Redis spends on one id of a sorted set, and on each byte of a block.
const ID_COST = 130;
const BLOCK_COST = 1.25;

const PACK = `
  local first, last, count, textBytes, block, room, oldest, ids = unpack(ARGV)
  local head = redis.call('XRANGE', KEYS[1], '-', '+', 'COUNT', 1)[1]
  if not head or head[1] ~= first then return end
  redis.call('XADD', KEYS[2], last, first, block)
  redis.call('XTRIM', KEYS[1], 'MAXLEN', redis.call('XLEN', KEYS[1]) - count)
  redis.call('HINCRBY', KEYS[4], 'looseBytes', 0 - textBytes)
  redis.call('ZREMRANGEBYRANK', KEYS[3], 0, -1 - ids)
  redis.call('DEL', KEYS[5])
  local bytes = redis.call('HINCRBY', KEYS[4], 'blockBytes', #block)
  while redis.call('XLEN', KEYS[2]) > 1 do
    local old = redis.call('XRANGE', KEYS[2], '-', '+', 'COUNT', 1)[1]
    if bytes <= tonumber(room) and tonumber(string.match(old[2][1], '%d+')) >= tonumber(oldest) then break end
    redis.call('XDEL', KEYS[2], old[1])
    bytes = redis.call('HINCRBY', KEYS[4], 'blockBytes', -#old[2][2])
  end`;

/** Moves the oldest loose entries into a block, unless another process is quicker. */
export async function packEntries(ctx: Pick<Context, 'redis' | 'settings'>): Promise<void> {
  const { redis, settings } = ctx;
  const [entries, limit, [seconds]] = await Promise.all([
    readLoose(redis, '-', 2000),
    journalLimit(ctx),
    redis.time(),
  ]);
  const [first, last] = [entries[0], entries.at(-1)];
  if (!first || !last) return;

  const block = await promisify(brotliCompress)(JSON.stringify(entries), {
    params: { [constants.BROTLI_PARAM_QUALITY]: 5 },
  });
  const textBytes = entries.reduce((sum, { entry }) => sum + Buffer.byteLength(entry), 0);
  // Enough to know an entry that is added again some seconds later.
  const ids = Math.ceil(Math.min(5000, Math.max(16, limit / 8 / ID_COST)));
  const room = Math.floor((limit - 2 * blockSize(settings) - ids * ID_COST) / BLOCK_COST);
  const keys = [KEYS.loose, KEYS.blocks, KEYS.ids, KEYS.facts, KEYS.packing];
  const oldest = Number(seconds) * 1000 - KEPT_FOR;
  await redis.eval(
    PACK,
    keys.length,
    ...keys,
    first.place,
    last.place,
    entries.length,
    textBytes,
    block,
    room,
    oldest,
    ids,
  );
}

const BLOCKS_AT_ONCE = 3;

/** The entries of the first blocks that end at or after that place, and whether no block follows them. */
export async function readBlocks(redis: Redis, from: string): Promise<{ packed: Placed[]; isLast: boolean }> {
  const blocks = await redis.xrangeBuffer(KEYS.blocks, from, '+', 'COUNT', BLOCKS_AT_ONCE);
  const texts = await Promise.all(
    blocks.map(([, [, block]]) => promisify(brotliDecompress)(block as Buffer)),
  );
  return {
    packed: texts.flatMap((text) => JSON.parse(text.toString()) as Placed[]),
    isLast: blocks.length < BLOCKS_AT_ONCE,
  };
}

/** Of the oldest entry that is kept. */
export async function firstPlace(redis: Redis): Promise<string | undefined> {
  const [[loose], [block]] = await Promise.all([
    readLoose(redis, '-', 1),
    redis.xrange(KEYS.blocks, '-', '+', 'COUNT', 1),
  ]);
  return block?.[1][0] ?? loose?.place;
}
