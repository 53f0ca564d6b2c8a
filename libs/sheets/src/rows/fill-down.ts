import type { Stage } from '../layout/layout.js';
import type { StagePart } from '../layout/roles.js';
import type { Cells } from './cells.js';

/** A table that is filled down without its schema would be another table. */
const OF_TABLE: readonly StagePart[] = ['namespace', 'database', 'schema', 'table'];

/** For a hint: the setting under which the blank cells of these stages' names mean those above. */
export function fillDownSetting(
  cells: Cells,
  stages: readonly Stage[],
  { withField }: { withField: boolean },
): string {
  const { layout, settings } = cells;
  const roles = new Set<string>(settings.fillDown);
  for (const stage of stages) {
    for (const part of withField ? [...OF_TABLE, 'field' as const] : OF_TABLE) {
      const binding = stage.get(part);
      if (!binding?.length || !cells.isBlank(binding)) continue;
      roles.add([...layout.bindings].find(([, own]) => own === binding)?.[0] ?? part);
    }
  }
  return layout.scope(`fillDown: [${[...roles].join(', ')}]`);
}
