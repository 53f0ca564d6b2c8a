import { Field, ID, ObjectType } from '@nestjs/graphql';
import type { KeyState, Role } from '#access';
import type { Instant } from '#time';
import { enumOf } from '../enums.js';
import { pageType } from '../paging.js';
import { InstantScalar } from '../scalars.js';

export const RoleEnum = enumOf<Role>('Role', 'What a principal may do.', {
  VIEWER: 'Read.',
  MODELER: 'Read, and change models.',
  APPROVER: "Read, and approve others' changes.",
  PRODUCER: 'Send events, and read nothing.',
  ADMINISTRATOR: 'Everything.',
});

const KeyStateEnum = enumOf<KeyState>('KeyState', 'Whether a key works.', {
  ACTIVE: null,
  SUSPENDED: 'It came back with a backup, and works again once it is resumed.',
  EXPIRED: null,
  REVOKED: null,
});

const CredentialKindEnum = enumOf('CredentialKind', 'How a caller proved who it is.', {
  KEY: null,
  TOKEN: "An OIDC provider's.",
  PERSONA: 'A visitor chose to be this person of the demo.',
});

@ObjectType('Right')
class RightType {
  @Field(() => RoleEnum) role!: Role;
  @Field(() => [String], { nullable: true, description: 'Patterns, in which * is any text. Null for all.' })
  namespaces!: readonly string[] | null;
}

@ObjectType('Caller', { description: 'Who a credential stands for, and what it may do now.' })
export class CallerType {
  @Field() name!: string;
  @Field(() => String, { nullable: true, description: "The person who answers for a pipeline's key." })
  actsFor!: string | null;
  @Field(() => [RightType]) roles!: readonly RightType[];
  @Field(() => [ID]) parties!: string[];
  @Field(() => CredentialKindEnum, { nullable: true, description: 'Null where the server asks for none.' })
  credential!: string | null;
  @Field(() => InstantScalar, { nullable: true }) expiresAt!: Instant | null;
}

const BY_GROUPS =
  "It came from the groups of the principal's latest token, and holds only with such a token.";

@ObjectType('Grant')
export class GrantType extends RightType {
  @Field({ description: BY_GROUPS }) byGroups!: boolean;
  commit!: number | null;
}

@ObjectType('Membership')
export class MembershipType {
  @Field(() => ID) party!: string;
  @Field({ description: BY_GROUPS }) byGroups!: boolean;
  commit!: number;
}

@ObjectType('SignIn', { description: 'Who a principal is to an OIDC provider.' })
class SignInType {
  @Field() issuer!: string;
  @Field() subject!: string;
}

@ObjectType('Principal', { description: 'A person or a program, with its rights at one moment.' })
export class PrincipalType {
  @Field() name!: string;
  @Field({ description: 'Its keys act for people.' }) pipeline!: boolean;
  @Field(() => [GrantType]) grants!: GrantType[];
  @Field(() => [MembershipType]) memberships!: MembershipType[];
  @Field(() => [SignInType]) signIns!: SignInType[];
  @Field({ description: 'It has a key that works.' }) hasKey!: boolean;
}

export const PrincipalPageType = pageType('PrincipalPage', PrincipalType);

@ObjectType('AccessChange')
export class AccessChangeType {
  @Field(() => ID, { nullable: true, description: 'Null where it was so already.' }) commit!: number | null;
  @Field(() => PrincipalType) principal!: PrincipalType;
}

@ObjectType('Key')
export class KeyType {
  @Field(() => ID) id!: string;
  @Field() principal!: string;
  @Field() label!: string;
  @Field(() => String, { nullable: true }) actsFor!: string | null;
  @Field(() => KeyStateEnum) state!: KeyState;
  @Field(() => InstantScalar) issuedAt!: Instant;
  @Field(() => InstantScalar, { nullable: true, description: 'Null for never.' }) expiresAt!: Instant | null;
  issuingCommit!: number | null;
  revokingCommit!: number | null;
}

export const KeyPageType = pageType('KeyPage', KeyType);

@ObjectType('IssuedKey')
export class IssuedKeyType {
  @Field({ description: 'Shown this once: the store keeps only its hash.' }) secret!: string;
  @Field(() => KeyType) key!: KeyType;
  @Field(() => CallerType, { description: 'What the key may do.' }) caller!: CallerType;
}
