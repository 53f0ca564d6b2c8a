// A row may follow a field through several layers, such as source, staging and warehouse, with columns for each.
import { groupBy } from '#model';
import type { Column, StagePart } from './roles.js';
import { partOf, squeezed } from './spellings.js';

export type Layer = ReadonlyMap<StagePart, Column>;

export interface Layers {
  /** In the order in which data flows or, where that is not known, from left to right. */
  readonly layers: readonly Layer[];
  readonly isOrdered: boolean;
}

/** The usual names of layers, from upstream to downstream. */
const LAYER_NAMES = [
  'source sources src',
  'landing raw bronze ingest ingestion',
  'staging stage stg',
  'silver ods clean cleansed refined intermediate integration vault conformed',
  'dwh dw edw dds warehouse core curated',
  'gold mart marts datamart dm presentation serving',
  'report reporting semantic',
  'target tgt destination',
].map((names) => names.split(' '));
const SOURCE = 0;
const TARGET = LAYER_NAMES.length - 1;
const LAYER_PREFIX = new RegExp(
  `^(${LAYER_NAMES.flat()
    .sort((a, b) => b.length - a.length)
    .join('|')})(?:layer|target)?(.+)$`,
);

interface Member {
  readonly column: Column;
  readonly part: StagePart;
  /** The band or the first word of the heading. */
  readonly name: string;
}

/** Null unless several bands, or several first words of headings, each have a table of their own. */
export function layersIn(columns: readonly Column[]): Layers | null {
  const banded = columns.flatMap((column) => {
    const part = partOf(squeezed(column.heading));
    return part ? { column, part, name: column.band } : [];
  });
  const prefixed = columns.flatMap((column) => {
    const [, name = '', rest = ''] = LAYER_PREFIX.exec(squeezed(column.heading)) ?? [];
    const part = partOf(rest);
    return part ? { column, part, name } : [];
  });
  const rules = banded.filter(({ part }) => part === 'rule').map(({ column }) => column);
  return layersOf(banded, rules) ?? layersOf(prefixed, rules);
}

function layersOf(members: readonly Member[], rules: readonly Column[]): Layers | null {
  const named = [...groupBy(members, ({ name }) => name)];
  const groups = named.filter(([, own]) => own.some(({ part }) => part === 'table'));
  if (groups.length < 2) return null;
  const ranks = groups.map(([name]) => rankOf(name));
  const isOrdered = isAscending(ranks) || isAscending(ranks.toReversed());
  const layers = groups.map(([, own]) => new Map(own.map(({ part, column }) => [part, column])));
  const isRepeated = groups.some(([, own], index) => own.length !== layers[index]?.size);
  // A band that is centred and not merged leaves a column before it, and gives each layer its neighbour's columns.
  const isShifted = members.some(({ name, part }) => name === '' && (part === 'table' || part === 'field'));
  const isEven = new Set(layers.map((layer) => layer.has('field'))).size === 1;
  if (isRepeated || isShifted || !isEven) return null;
  const isReversed = isOrdered && !isAscending(ranks);
  placeRules(layers, rules, isReversed);
  if (isReversed) layers.reverse();
  const [first, second] = layers;
  const ruleOfFirst = first?.get('rule');
  if (ruleOfFirst && second && !second.has('rule')) {
    first?.delete('rule');
    second.set('rule', ruleOfFirst);
  }
  // "Source type" tells a table from a file as often as it gives a field's type.
  first?.delete('type');
  return { layers, isOrdered };
}

/** A rule between two layers is of the hop between them, unless each layer has its rule to its right. */
function placeRules(layers: Map<StagePart, Column>[], rules: readonly Column[], isReversed: boolean): void {
  const placed = new Set(layers.flatMap((layer) => [...layer.values()]));
  const starts = layers.map((layer) => layer.get('table')?.index ?? 0);
  const loose = rules.filter((rule) => !placed.has(rule));
  const isToTheRight = isReversed || loose.some(({ index }) => index > (starts.at(-1) ?? 0));
  for (const rule of loose) {
    const left = starts.findLastIndex((start) => start < rule.index);
    const layer = layers[isToTheRight ? left : left + 1];
    if (left >= 0 && layer && !layer.has('rule')) layer.set('rule', rule);
  }
}

/** Of "Target (staging)", the second word says more. */
function rankOf(name: string): number | null {
  const ranks = name
    .slice(0, 200)
    .toLowerCase()
    .split(/[^\p{L}]+/u)
    .map((word) => LAYER_NAMES.findIndex((names) => names.includes(word)))
    .filter((rank) => rank >= 0);
  return ranks.find((rank) => rank !== TARGET) ?? ranks[0] ?? null;
}

/** Layers of one rank may follow each other, but two sources or two targets stand side by side. */
function isAscending(ranks: readonly (number | null)[]): boolean {
  return (
    ranks[0] !== ranks.at(-1) &&
    ranks.every((rank, index) => {
      const before = ranks[index - 1] ?? -1;
      return rank !== null && (rank > before || (rank === before && rank !== SOURCE && rank !== TARGET));
    })
  );
}
