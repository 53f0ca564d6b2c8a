export { issueAdminKey } from './admin-key.js';
export { Administration, type Changed } from './administration.js';
export * from './caller.js';
export { callerWith, Credentials, producerNamespaces } from './credentials.js';
export type { Note } from './edit.js';
export * from './gate.js';
export { LIMITED_ROLES, READING_ROLES } from './grants.js';
export { ADMIN } from './names.js';
export { type Key, type KeyState, Roster, stateOf } from './roster.js';
