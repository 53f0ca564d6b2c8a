import { randomUUID } from 'node:crypto';
import type { At, Client } from './client.js';
import { eventsIn } from './events.js';

/** Builders for models whose namespace, parties, terms and policies no other test uses. */
export function freshEstate(varve: Client) {
  const tag = randomUUID().slice(0, 8);
  const events = eventsIn(`test://${tag}`);
  const { namespace, ref } = events;
  const id = (name: string) => `${name}-${tag}`;
  const use = (name: string) => ({ dataset: { namespace, name } });
  const end = (text: string) => ({ ...use(text.split('.')[0]), field: text.slice(text.indexOf('.') + 1) });
  const place = (text: string) => (text.includes('.') ? ref(text.split('.')[0], end(text).field) : ref(text));
  return {
    ...events,
    id,
    place,
    /** Each is named as it is given, and has the id `id(name)`. */
    parties: (...names: string[]) => names.map((name) => ({ id: id(name), name })),
    term: (name: string, rest: object = {}) => ({ id: id(name), name, definition: `Of ${name}.`, ...rest }),
    policy: (name: string, rest: object = {}) => ({ id: id(name), name, ...rest }),
    dataset: (name: string, rest: object = {}) => ({ namespace, name, ...rest }),
    /** Each flow is `a > b`, or `a.x > b.y` with `masked` or `indirect` after it. */
    job(name: string, flows: string[], rest: object = {}) {
      const parts = flows.map((flow) => flow.split(' '));
      const whole = parts.filter(([from]) => !from.includes('.'));
      const mappings = parts
        .filter(([from]) => from.includes('.'))
        .map(([from, , to, how]) => ({
          from: end(from),
          to: end(to),
          masking: how === 'masked',
          direct: how !== 'indirect',
        }));
      return {
        namespace,
        name,
        inputs: whole.map(([from]) => use(from)),
        outputs: whole.map(([, , to]) => use(to)),
        mappings,
        ...rest,
      };
    },
    apply: (model: string, content: object, options?: { correct: boolean }) =>
      varve.apply({ model: id(model), validFrom: '2026-01-01', ...content }, options),
    /** `name` or `name.field`. */
    node: (name: string, fields: string, at?: At) => varve.node(place(name), fields, at),
  };
}

export const titleOf = ({ name, field }: { name: string; field: string | null }) =>
  field ? `${name}.${field}` : name;
