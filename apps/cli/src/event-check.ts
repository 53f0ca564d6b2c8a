import { messageOf } from '#model';
import { departuresFromSpec, readEvent } from '#openlineage';

export interface Verdict {
  /** Why it would be refused; nothing if it would be taken. */
  readonly faults: readonly string[];
  readonly warnings: readonly string[];
}

/** What a server would say of an event and, if `strict`, every way in which it departs from the spec. */
export function checkEvent(text: string, strict: boolean): Verdict {
  try {
    const { warnings } = readEvent(text);
    const faults = strict ? departuresFromSpec(JSON.parse(text)) : [];
    return { faults, warnings: faults.length > 0 ? [] : warnings };
  } catch (error) {
    return { faults: [messageOf(error)], warnings: [] };
  }
}
