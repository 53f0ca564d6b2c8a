import { ResolveField, Resolver } from '@nestjs/graphql';
import type { GraphNode } from '#lineage';
import { type Match, suggestionsFor } from '#modeling';
import { GapType } from './lineage.types.js';
import { MatchType } from './match.types.js';
import { costly } from './slices.js';

export interface Gap extends GapType {
  readonly place: GraphNode;
}

@Resolver(() => GapType)
export class GapResolver {
  @ResolveField(() => [MatchType], { description: 'What may close it, the likeliest first.', ...costly(20) })
  suggestions({ place, reason }: Gap): Promise<Match[]> {
    return suggestionsFor(place, reason);
  }
}
