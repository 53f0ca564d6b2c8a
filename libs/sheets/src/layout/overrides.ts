import { type Binding, listed, nameOf } from './columns.js';
import type { Header } from './header.js';
import type { Column, Role } from './roles.js';
import { recognise } from './spellings.js';

/** Says where a profile goes against a heading, since a setting that was meant for one tab may reach another. */
export function overridesOf(header: Header, given: ReadonlyMap<Role, Binding>): string[] {
  const firmRoleOf = ({ heading, side }: Column): Role | undefined => {
    const recognition = recognise(heading, side, header.kind);
    return recognition?.loose === false ? recognition.role : undefined;
  };
  const used = new Set([...given.values()].flat());
  return [...given].flatMap(([role, [place]]) => {
    const column = header.columns.find(({ index }) => index === place);
    const own = column && firmRoleOf(column);
    if (own === role) return [];
    if (column && own && !given.get(own)?.includes(column.index))
      return `the profile reads ${listed([column])} as the ${nameOf(role)}, though its heading means the ${nameOf(own)}`;
    const passed = header.columns.filter((one) => !used.has(one.index) && firmRoleOf(one) === role);
    return passed.length > 0
      ? `the ${nameOf(role)} is set by the profile or an option, so ${listed(passed)} is not read`
      : [];
  });
}
