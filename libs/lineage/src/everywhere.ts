import { type Aspect, getOrCreate, type RecordedClaim } from '#model';
import { covers } from '#time';
import { perView, type View } from './view.js';

const loadedIn = perView<Map<Aspect, Promise<RecordedClaim[]>>>(() => new Map());

/** All that models say of one aspect at the view's moment, read once a view. */
export function everywhere<A extends Aspect>(view: View, aspect: A): Promise<RecordedClaim<A>[]> {
  return getOrCreate(loadedIn(view), aspect, async () => {
    const claims = await view.snapshot.claims.modeled<Aspect>([aspect]);
    const holding = claims.filter((claim) => covers(claim, view.asOf));
    return view.afterRenames(holding, aspect, null);
  }) as Promise<RecordedClaim<A>[]>;
}
