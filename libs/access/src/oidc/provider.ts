import {
  createRemoteJWKSet,
  customFetch,
  errors,
  type JWTPayload,
  jwtVerify,
  type JWTVerifyGetKey,
} from 'jose';
import { z } from 'zod';
import { messageOf, VarveError } from '#model';
import { type Fetch, providerFetch } from './provider-fetch.js';
import { isSafeUrl, type OidcSettings } from './settings.js';
import { isAccessToken } from './token-kind.js';

/** None with a shared secret, for which a public key could pass. */
const ALGORITHMS = ['RS', 'PS', 'ES']
  .flatMap((family) => [256, 384, 512].map((bits) => `${family}${bits}`))
  .concat('EdDSA', 'Ed25519');
const CLOCK_TOLERANCE_S = 30;
const TIMEOUT_MS = 3000;
/** How long a provider that failed is left alone, so that callers are refused at once. */
const PAUSE_MS = 1000;

const discovery = z.object({ issuer: z.string(), jwks_uri: z.string() });

export type Verified = JWTPayload & { readonly sub: string; readonly exp: number };

/** Checks the tokens of one provider. It is first asked when the first of them comes, so a server starts without it. */
export class Provider {
  private keys: Promise<JWTVerifyGetKey> | null = null;
  private failure: { readonly at: number; readonly error: Error } | null = null;

  private readonly fetch: Fetch;

  constructor(private readonly settings: OidcSettings) {
    this.fetch = providerFetch(settings.proxy);
  }

  async verify(token: string): Promise<Verified> {
    const { issuer, audience, client } = this.settings;
    const { payload, protectedHeader } = await jwtVerify(token, this.keyFor, {
      issuer,
      audience,
      algorithms: ALGORITHMS,
      requiredClaims: ['exp', 'sub'],
      clockTolerance: CLOCK_TOLERANCE_S,
    }).catch((error: unknown) => {
      throw error instanceof VarveError ? error : refusal(this.explain(error));
    });
    if (typeof payload.sub !== 'string' || !/^.{1,255}$/.test(payload.sub))
      throw refusal('its sub must be text of 1 to 255 characters');
    if (!isAccessToken(payload, protectedHeader, client?.id))
      throw refusal('it is an ID token or the like, and Varve takes only access tokens');
    return payload as Verified;
  }

  private readonly keyFor: JWTVerifyGetKey = async (header, token) => {
    try {
      this.keys ??= this.discover().catch((error: unknown) => {
        this.keys = null;
        throw error;
      });
      return await (
        await this.keys
      )(header, token);
    } catch (error) {
      if (error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys)
        throw error;
      const cause = messageOf(error instanceof Error ? (error.cause ?? error) : error);
      throw new VarveError(
        'UNAVAILABLE',
        `The token could not be checked with ${this.settings.issuer}: ${cause}`,
      );
    }
  };

  private async discover(): Promise<JWTVerifyGetKey> {
    const { issuer } = this.settings;
    const response = await this.get(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`);
    const { data } = discovery.safeParse(await response.json().catch(() => null));
    if (!data) throw new Error('its discovery document lacks issuer or jwks_uri');
    if (data.issuer !== issuer)
      throw new Error(`it calls itself ${data.issuer}, which VARVE_OIDC_ISSUER must equal`);
    if (!isSafeUrl(data.jwks_uri)) throw new Error('its jwks_uri is not an https address');
    return createRemoteJWKSet(new URL(data.jwks_uri), { [customFetch]: (url) => this.get(url) });
  }

  private async get(url: string): Promise<Response> {
    if (this.failure && performance.now() - this.failure.at < PAUSE_MS) throw this.failure.error;
    try {
      const response = await this.fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT_MS) });
      if (response.status === 200) return response;
      await response.body?.cancel();
      throw new Error(`${url} answered ${response.status}`);
    } catch (error) {
      this.failure = { at: performance.now(), error: error as Error };
      throw error;
    }
  }

  private explain(error: unknown): string {
    if (error instanceof errors.JWTExpired) return 'it has expired';
    if (error instanceof errors.JOSEAlgNotAllowed) return 'it must be signed, with an asymmetric algorithm';
    if (error instanceof errors.JWSSignatureVerificationFailed) return 'its signature is wrong';
    if (error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys)
      return "it names none of the provider's signing keys";
    if (!(error instanceof errors.JWTClaimValidationFailed)) return 'it is not a signed JWT';
    if (error.reason === 'missing') return `it has no ${error.claim}`;
    if (error.claim === 'iss') return `its issuer is not ${this.settings.issuer}`;
    if (error.claim === 'aud') return `its audience is not ${this.settings.audience}`;
    return error.claim === 'nbf' ? 'it is not valid yet' : `its ${error.claim} is malformed`;
  }
}

function refusal(reason: string): VarveError {
  return new VarveError('UNAUTHENTICATED', `The token is refused: ${reason}.`);
}
