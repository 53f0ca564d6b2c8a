import * as oidc from 'openid-client';
import { messageOf, VarveError } from '#model';
import { providerFetch, type ProxySettings } from './provider-fetch.js';
import { type ClientSettings, isSafeUrl } from './settings.js';

const TIMEOUT_S = 5;

/** What the browser holds while its user is at the provider. */
export interface Challenge {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
}

const REASONS = new Map([
  ['access_denied', 'access was denied'],
  ['login_required', 'you are not signed in there'],
  ['invalid_client', "it does not accept this server's client id or secret"],
  ['unauthorized_client', 'it does not allow this server the code flow'],
  ['invalid_scope', 'it does not allow the scope that this server asks for'],
  ['invalid_grant', 'the sign-in took too long or was used already'],
  ['server_error', 'something failed there'],
  ['temporarily_unavailable', 'it is unavailable for now'],
]);

/** The authorization code flow with PKCE. It ends in an access token, such as the same person would send as a bearer. */
export class CodeFlow {
  readonly providerName: string;
  private configuration: Promise<oidc.Configuration> | null = null;

  constructor(
    private readonly issuer: string,
    private readonly client: ClientSettings,
    private readonly proxy: ProxySettings | null,
  ) {
    this.providerName = new URL(issuer).host;
  }

  async begin(redirectUri: string): Promise<{ url: string; challenge: Challenge }> {
    const [state, nonce, verifier] = [oidc.randomState(), oidc.randomNonce(), oidc.randomPKCECodeVerifier()];
    const url = oidc.buildAuthorizationUrl(await this.configured(), {
      ...this.client.parameters,
      redirect_uri: redirectUri,
      scope: this.client.scope,
      state,
      nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    });
    return { url: url.href, challenge: { state, nonce, verifier } };
  }

  /** `answer` is the address to which the provider sent the browser back. */
  async finish(answer: URL, { state, nonce, verifier }: Challenge): Promise<string> {
    const configuration = await this.configured();
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    const { resource } = this.client.parameters;
    try {
      const tokens = await oidc.authorizationCodeGrant(
        configuration,
        answer,
        checks,
        resource ? { resource } : {},
      );
      return tokens.access_token;
    } catch (error) {
      throw new VarveError(
        'UNAUTHENTICATED',
        `${this.providerName} did not sign you in: ${reasonFor(error)}.`,
      );
    }
  }

  private configured(): Promise<oidc.Configuration> {
    return (this.configuration ??= this.discover().catch((error: unknown) => {
      this.configuration = null;
      throw new VarveError(
        'UNAVAILABLE',
        `Signing in with ${this.providerName} cannot begin: ${causeOf(error)}.`,
      );
    }));
  }

  private async discover(): Promise<oidc.Configuration> {
    const issuer = new URL(this.issuer);
    const { id, secret } = this.client;
    const configuration = await oidc.discovery(
      issuer,
      id,
      {},
      secret ? oidc.ClientSecretBasic(secret) : oidc.None(),
      {
        timeout: TIMEOUT_S,
        [oidc.customFetch]: providerFetch(this.proxy),
        // The settings allow http on loopback alone. The library marks this as deprecated only to make it stand out.
        // eslint-disable-next-line @typescript-eslint/no-deprecated
        execute: issuer.protocol === 'http:' ? [oidc.allowInsecureRequests] : [],
      },
    );
    const endpoints = configuration.serverMetadata();
    for (const name of ['authorization_endpoint', 'token_endpoint'] as const)
      if (!isSafeUrl(endpoints[name] ?? '')) throw new Error(`its ${name} is not an https address`);
    return configuration;
  }
}

function reasonFor(error: unknown): string {
  if (error instanceof oidc.WWWAuthenticateChallengeError) return inWords('invalid_client');
  return error instanceof oidc.AuthorizationResponseError || error instanceof oidc.ResponseBodyError
    ? inWords(error.error, error.error_description)
    : causeOf(error);
}

function inWords(code: string, description?: string): string {
  const reason = REASONS.get(code) ?? `it answered ${code.slice(0, 60)}`;
  return description ? `${reason} (${description.slice(0, 300)})` : reason;
}

function causeOf(error: unknown): string {
  return messageOf(error instanceof Error && error.cause instanceof Error ? error.cause : error);
}
