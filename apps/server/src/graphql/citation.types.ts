import { Field, Int, ObjectType } from '@nestjs/graphql';
import type { Citation } from '#model';

const MAX_CITATIONS = 1000;

export const CITATIONS = {
  description: `Where a spreadsheet or scanned source says it, as of the commit that recorded it. Up to ${MAX_CITATIONS}.`,
};

@ObjectType('Citation')
export class CitationType {
  @Field() file!: string;
  @Field({ description: "SHA-256 of the file's bytes." }) digest!: string;
  @Field(() => String, { nullable: true, description: 'Of a workbook.' }) tab?: string;
  @Field(() => String, {
    nullable: true,
    description: 'The git commit that was scanned. It ends in -dirty where files differed from it.',
  })
  sourceCommit?: string;
  @Field(() => Int, { description: 'The line or row, from 1.' }) line!: number;
}

export function toCitationTypes(citations: readonly Citation[]): CitationType[] {
  return citations.slice(0, MAX_CITATIONS).map(({ fileName, ...place }) => ({ file: fileName, ...place }));
}
