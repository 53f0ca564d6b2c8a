/** The order in which a run meets its steps, if it goes round no loop. */
import type { Step } from './steps.js';

/** Gives each step's place by its id. A step has a lower place than those that it leads to. */
export function runOrderOf(steps: readonly Step[]): Int32Array {
  const places = new Int32Array(steps.length);
  const visited = new Uint8Array(steps.length);
  let place = steps.length;
  for (const root of steps) {
    if (visited[root.id]) continue;
    visited[root.id] = 1;
    const path = [{ step: root, next: 0 }];
    for (let top; (top = path.at(-1));) {
      const edge = top.step.out[top.next++];
      if (!edge) {
        places[top.step.id] = --place;
        path.pop();
      } else if (edge.live && !visited[edge.to.id]) {
        visited[edge.to.id] = 1;
        path.push({ step: edge.to, next: 0 });
      }
    }
  }
  return places;
}
