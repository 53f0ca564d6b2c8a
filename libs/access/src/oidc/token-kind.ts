import type { JWTHeaderParameters, JWTPayload } from 'jose';

// Providers are told apart by their tokens' claims and not by their addresses, since each can run under a bank's own name.

export const isEntra = ({ tid, ver }: JWTPayload): boolean =>
  typeof tid === 'string' && (ver === '1.0' || ver === '2.0');

/** Only Okta's access tokens name their client in `cid`. */
export const isOkta = ({ cid }: JWTPayload): boolean => typeof cid === 'string';

/** An ID token only tells a client who signed in. Clients pass it around freely, so it must not work as a credential. */
export function isAccessToken(token: JWTPayload, header: JWTHeaderParameters, clientId?: string): boolean {
  const has = (...claims: string[]): boolean => claims.some((claim) => token[claim] !== undefined);
  if (
    has('at_hash', 'c_hash', 'events') ||
    /^(application\/)?(id_token|logout)\+jwt$/i.test(header.typ ?? '')
  )
    return false;
  // Keycloak says what each token is, and before version 25 put the nonce into access tokens too.
  if (typeof token.typ === 'string' && /^(Bearer|DPoP)$/.test(token.typ)) return true;
  if (typeof token.typ === 'string' && /^(ID|Refresh|Offline|Logout)$/.test(token.typ)) return false;
  if (token.token_use === 'id' || String(token.jti).startsWith('ID.')) return false;
  // Entra's two kinds have one audience where the API and the client share a registration.
  if (isEntra(token)) return has('scp', 'azp', 'appid');
  if (has('nonce')) return has('scp');
  const isForClient = clientId !== undefined && [token.aud].flat().includes(clientId);
  return !isForClient || has('scope', 'scp', 'client_id', 'cid');
}

/** Whether a program got the token with its own secret, so that no person stands behind it. */
export function isAppOnly(token: JWTPayload): boolean {
  if (isEntra(token)) return token.idtyp === 'app' || token.scp === undefined;
  if (isOkta(token)) return token.uid === undefined;
  // RFC 9068 gives such a token its client's id as the subject.
  const isOwnSubject = token.sub === token.client_id || token.sub === token.azp;
  return isKeycloakServiceAccount(token) || isOwnSubject || token.gty === 'client-credentials';
}

/** The claims that name a service account come from client scopes, which a realm's administrator can remove. */
function isKeycloakServiceAccount(token: JWTPayload): boolean {
  if (token.clientHost !== undefined || token.clientId !== undefined) return true;
  if (String(token.preferred_username).startsWith('service-account-')) return true;
  if (token.typ !== 'Bearer') return false;
  // Newer versions begin a token's id with six letters, of which the last two stand for its grant.
  if (/^[a-z]{4}cc:/.test(String(token.jti))) return true;
  const hasSession = (token.sid ?? token.session_state) !== undefined;
  return !hasSession && (token.client_id !== undefined || token.preferred_username === undefined);
}
