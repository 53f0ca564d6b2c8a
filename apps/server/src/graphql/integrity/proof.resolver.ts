import { Args, ArgsType, Field, Float, ID, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { IsOptional } from 'class-validator';
import {
  type ConsistencyProof,
  type InclusionProof,
  type SignedCheckpoint,
  Signer,
  TransparencyLog,
} from '#integrity';
import { Allow, READERS } from '../allow.js';
import { costly } from '../slices.js';
import { IsNumberId, numberOf } from './args.js';

@ObjectType('Checkpoint', { description: 'The signed root of the Merkle tree over all commits so far.' })
class CheckpointType {
  @Field(() => ID, { description: 'The number of the last commit that it covers.' }) size!: number;
  @Field({ description: 'Base64.' }) root!: string;
  @Field({ description: 'The checkpoint as a C2SP signed note. This is the text to keep.' }) note!: string;
  @Field() publicKey!: string;
}

@ObjectType('CommitParts', {
  description: "What a commit's digest is made from. People, the reason and the lists are digests in hex.",
})
class CommitPartsType {
  @Field(() => Float) number!: number;
  @Field(() => Float, { description: 'Microseconds since 1970.' }) at!: number;
  @Field() kind!: string;
  @Field(() => String, { nullable: true }) previous!: string | null;
  @Field() actor!: string;
  @Field(() => String, { nullable: true }) approver!: string | null;
  @Field() reason!: string;
  @Field() details!: string;
  @Field() events!: string;
  @Field() written!: string;
  @Field() closed!: string;
}

@ObjectType('InclusionProof')
class InclusionProofType {
  @Field(() => CommitPartsType) commit!: CommitPartsType;
  @Field({ description: "Hex. Its bytes are the tree's leaf." }) digest!: string;
  @Field(() => ID) size!: number;
  @Field(() => [String], { description: 'Base64, as RFC 6962 orders them.' }) hashes!: string[];
}

@ObjectType('ConsistencyProof')
class ConsistencyProofType {
  @Field(() => ID) from!: number;
  @Field(() => ID) to!: number;
  @Field(() => [String], { description: 'Base64, as RFC 6962 orders them.' }) hashes!: string[];
}

@ArgsType()
class InclusionArgs {
  @Field(() => ID)
  @IsNumberId()
  commit!: string;

  @Field(() => ID, { nullable: true, description: "A checkpoint's size. The latest commit unless given." })
  @IsOptional()
  @IsNumberId()
  size?: string | null;
}

@ArgsType()
class ConsistencyArgs {
  @Field(() => ID, { description: "The older checkpoint's size." })
  @IsNumberId()
  from!: string;

  @Field(() => ID, { nullable: true, description: "The newer one's. The latest commit unless given." })
  @IsOptional()
  @IsNumberId()
  to?: string | null;
}

@Resolver()
export class ProofResolver {
  constructor(
    private readonly log: TransparencyLog,
    private readonly signer: Signer,
  ) {}

  @Allow(...READERS)
  @Query(() => CheckpointType, {
    description: 'Signs the ledger as it stands, unless it does not extend the checkpoint last signed.',
    ...costly(1000),
  })
  checkpoint(): Promise<SignedCheckpoint> {
    return this.log.checkpoint();
  }

  @Allow(...READERS)
  @Query(() => String, { description: 'The public key that checks checkpoints and evidence packs.' })
  signingKey(): Promise<string> {
    return this.signer.publicKey();
  }

  @Allow(...READERS)
  @Query(() => InclusionProofType, { description: 'That a commit is in a checkpoint.', ...costly(1000) })
  inclusionProof(@Args() { commit, size }: InclusionArgs): Promise<InclusionProof> {
    return this.log.inclusion(Number(commit), numberOf(size));
  }

  @Allow(...READERS)
  @Query(() => ConsistencyProofType, { description: 'That one checkpoint extends another.', ...costly(1000) })
  consistencyProof(@Args() { from, to }: ConsistencyArgs): Promise<ConsistencyProof> {
    return this.log.consistency(Number(from), numberOf(to));
  }
}
