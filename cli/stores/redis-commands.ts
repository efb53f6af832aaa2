import type { Entry, Redis, Values } from "./redis.ts";

export type Reply = string | number | null | Reply[];

export class RedisError extends Error {}

/** A command needs at least the arguments that its function names. */
type Command = (redis: Redis, ...args: string[]) => Reply;

export function runCommand(redis: Redis, [name = "", ...args]: string[]): Reply {
  const command = COMMANDS.get(name.toLowerCase());
  if (!command) throw new RedisError(`ERR the embedded Redis has no command '${name}'`);
  if (args.length < command.length - 1) throw wrongCount(name);
  return command(redis, ...args);
}

const COMMANDS = new Map(
  Object.entries<Command>({
    ping: () => "PONG",

    del: (redis, key, ...more) => [key, ...more].filter((each) => redis.delete(each)).length,
    exists: (redis, key, ...more) => [key, ...more].filter((each) => redis.get(each)).length,
    expire: (redis, key, seconds, ...rule) => expire(redis, key, integer(seconds) * 1000, rule[0]),
    pexpire: (redis, key, ms, ...rule) => expire(redis, key, integer(ms), rule[0]),
    ttl: (redis, key) => timeToLive(redis, key, 1000),
    pttl: (redis, key) => timeToLive(redis, key, 1),
    persist(redis, key) {
      const entry = redis.get(key);
      if (entry?.expiresAt == null) return 0;
      redis.put(key, { ...entry, expiresAt: null });
      return 1;
    },

    get: (redis, key) => read(redis, key, "string")?.value ?? null,
    mget: (redis, key, ...more) =>
      [key, ...more]
        .map((each) => redis.get(each)?.value)
        .map((value) => (typeof value === "string" ? value : null)),
    getex(redis, key, ...options) {
      const value = read(redis, key, "string")?.value ?? null;
      if (value !== null && options.length > 0) set(redis, key, value, ...options);
      return value;
    },
    getdel(redis, key) {
      const value = read(redis, key, "string")?.value ?? null;
      redis.delete(key);
      return value;
    },
    set,
    setex: (redis, key, seconds, value) => set(redis, key, value, "ex", seconds),
    incr: (redis, key) => increment(redis, key, 1),
    decr: (redis, key) => increment(redis, key, -1),
    incrby: (redis, key, amount) => increment(redis, key, integer(amount)),
    decrby: (redis, key, amount) => increment(redis, key, -integer(amount)),

    hget: (redis, key, field) => hashAt(redis, key).get(field) ?? null,
    hgetall: (redis, key) => [...hashAt(redis, key)].flat(),
    hexists: (redis, key, field) => Number(hashAt(redis, key).has(field)),
    hlen: (redis, key) => hashAt(redis, key).size,
    hset(redis, key, field, value, ...more) {
      if (more.length % 2 !== 0) throw wrongCount("hset");
      const hash = hashAt(redis, key);
      const before = hash.size;
      hash.set(field, value);
      for (let at = 0; at < more.length; at += 2) hash.set(String(more[at]), String(more[at + 1]));
      update(redis, key, "hash", [...hash]);
      return hash.size - before;
    },
    hdel(redis, key, field, ...more) {
      const hash = hashAt(redis, key);
      const removed = [field, ...more].filter((each) => hash.delete(each));
      update(redis, key, "hash", [...hash]);
      return removed.length;
    },
    hincrby(redis, key, field, amount) {
      const hash = hashAt(redis, key);
      const sum = integer(String(integer(hash.get(field) ?? "0") + integer(amount)));
      update(redis, key, "hash", [...hash.set(field, String(sum))]);
      return sum;
    },

    smembers: (redis, key) => [...setAt(redis, key)],
    sismember: (redis, key, member) => Number(setAt(redis, key).has(member)),
    scard: (redis, key) => setAt(redis, key).size,
    sadd(redis, key, member, ...more) {
      const before = setAt(redis, key);
      const after = before.union(new Set([member, ...more]));
      update(redis, key, "set", [...after]);
      return after.size - before.size;
    },
    srem(redis, key, member, ...more) {
      const before = setAt(redis, key);
      const after = before.difference(new Set([member, ...more]));
      update(redis, key, "set", [...after]);
      return before.size - after.size;
    },
  }),
);

function set(redis: Redis, key: string, value: string, ...options: string[]): Reply {
  const old = redis.get(key);
  const flags = new Set<string>();
  let expiresAt: number | null = null;
  while (options.length > 0) {
    const option = String(options.shift()).toLowerCase();
    if (/^(nx|xx|get|keepttl)$/.test(option)) {
      flags.add(option);
    } else if (/^[ep]x(at)?$/.test(option)) {
      const ms = integer(options.shift() ?? "") * (option.startsWith("e") ? 1000 : 1);
      if (ms <= 0) throw new RedisError("ERR invalid expire time in 'set' command");
      expiresAt = option.endsWith("at") ? ms : redis.now() + ms;
    } else {
      throw new RedisError("ERR syntax error");
    }
  }
  const previous = flags.has("get") ? (read(redis, key, "string")?.value ?? null) : null;
  if (flags.has(old ? "nx" : "xx")) return previous;
  if (flags.has("keepttl")) expiresAt = old?.expiresAt ?? null;
  redis.put(key, { type: "string", value, expiresAt });
  return flags.has("get") ? previous : "OK";
}

function increment(redis: Redis, key: string, amount: number): number {
  const sum = integer(String(integer(read(redis, key, "string")?.value ?? "0") + amount));
  update(redis, key, "string", String(sum));
  return sum;
}

function expire(redis: Redis, key: string, ms: number, rule = "always"): number {
  const entry = redis.get(key);
  const before = entry?.expiresAt ?? Infinity;
  const expiresAt = redis.now() + ms;
  const rules = {
    always: true,
    nx: before === Infinity,
    xx: before !== Infinity,
    gt: expiresAt > before,
    lt: expiresAt < before,
  };
  const applies = new Map(Object.entries(rules)).get(rule.toLowerCase());
  if (applies === undefined) throw new RedisError(`ERR Unsupported option ${rule}`);
  if (!entry || !applies) return 0;
  redis.put(key, { ...entry, expiresAt });
  return 1;
}

function timeToLive(redis: Redis, key: string, unitMs: number): number {
  const entry = redis.get(key);
  if (!entry) return -2;
  return entry.expiresAt === null ? -1 : Math.round((entry.expiresAt - redis.now()) / unitMs);
}

function read<Type extends keyof Values>(
  redis: Redis,
  key: string,
  type: Type,
): Entry<Type> | undefined {
  const entry = redis.get(key);
  if (!entry || entry.type === type) return entry as Entry<Type> | undefined;
  throw new RedisError("WRONGTYPE Operation against a key holding the wrong kind of value");
}

/** Changes a value and keeps its expiry. */
function update<Type extends keyof Values>(
  redis: Redis,
  key: string,
  type: Type,
  value: Values[Type],
): void {
  redis.put(key, { type, value, expiresAt: redis.get(key)?.expiresAt ?? null });
}

function hashAt(redis: Redis, key: string): Map<string, string> {
  return new Map(read(redis, key, "hash")?.value);
}

function setAt(redis: Redis, key: string): Set<string> {
  return new Set(read(redis, key, "set")?.value);
}

function integer(text: string): number {
  if (/^-?\d+$/.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new RedisError("ERR value is not an integer or out of range");
}

function wrongCount(name: string): RedisError {
  return new RedisError(`ERR wrong number of arguments for '${name}' command`);
}
