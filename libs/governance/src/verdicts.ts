import type { View } from '#lineage';
import { count } from '#model';

/** Commits of 0.1.0 keep the verdicts that they gave, which were only yes or no. */
export const mayNotTell = ({ moment }: View): boolean => moment.head.queryRules >= 2;

/** The reason for every verdict that rests on a walk which was cut short. */
export const pastTheLimit = ({ maxEdges }: View): string =>
  `Its upstream has more than ${count(maxEdges, 'edge')}, so Varve has not seen all of it.`;
