/** Gives numbers from 0 up to, but not including, 1. */
export type Random = () => number;

/** Mulberry32. Each list of keys has a stream of its own, so any part of the estate can be made alone. */
export function seeded(...keys: readonly number[]): Random {
  let state = keys.reduce((hash, key) => mix(hash + key + 0x9e3779b9), 0);
  return () => mix((state = (state + 0x6d2b79f5) | 0)) / 2 ** 32;
}

function mix(value: number): number {
  let bits = Math.imul(value ^ (value >>> 15), value | 1);
  bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
  return (bits ^ (bits >>> 14)) >>> 0;
}

/** A whole number from `least` up to, but not including, `limit`. */
export function between(random: Random, least: number, limit: number): number {
  return least + Math.floor(random() * (limit - least));
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

export function shuffled<T>(random: Random, items: readonly T[]): T[] {
  return items
    .map((item) => ({ item, rank: random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}
