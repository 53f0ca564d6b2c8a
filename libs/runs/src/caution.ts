import type { View } from '#lineage';

/** Commits of 0.1.0 took more for granted in what runs say, and the answers pinned to them must stay as they were. */
export const readsWarily = ({ moment }: View): boolean => moment.head.queryRules >= 2;
