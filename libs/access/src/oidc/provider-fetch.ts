import type { Dispatcher } from 'undici';

export interface ProxySettings {
  readonly url: string;
  /** The hosts that are reached directly, separated by commas. */
  readonly exceptions: string;
}

export type Fetch = (url: string, init: object) => Promise<Response>;

/** Reads `HTTPS_PROXY` and `NO_PROXY` as curl does. Null where there is no proxy. */
export function readProxySettings(variables: NodeJS.ProcessEnv, problems: string[]): ProxySettings | null {
  const given = variables.https_proxy || variables.HTTPS_PROXY;
  if (!given) return null;
  const url = given.includes('://') ? given : `http://${given}`;
  // The value is not quoted, because it may hold a password.
  if (!/^https?:/i.test(url) || !URL.canParse(url))
    problems.push('HTTPS_PROXY: must be an http or https address, such as http://proxy.bank.example:3128');
  // To curl a name stands for its subdomains too, and to undici only with a leading dot.
  const hosts = (variables.no_proxy || variables.NO_PROXY || '').split(/[,\s]+/).filter(Boolean);
  const domains = hosts.map((host) => host.replace(/^\*?\./, ''));
  return { url, exceptions: hosts.includes('*') ? '*' : domains.flatMap((one) => [one, `.${one}`]).join() };
}

/** Plain http is allowed only on loopback, so it never goes through the proxy. */
export function providerFetch(proxy: ProxySettings | null): Fetch {
  if (!proxy) return fetch;
  let dispatcher: Dispatcher | undefined;
  return async (url, init) => {
    const undici = await import('undici');
    dispatcher ??= new undici.EnvHttpProxyAgent({
      httpProxy: '',
      httpsProxy: proxy.url,
      noProxy: proxy.exceptions,
    });
    const answer = await undici.fetch(url, { ...init, dispatcher });
    // The OIDC libraries expect Node's own class, which this package's is not.
    return new Response(await answer.arrayBuffer(), { status: answer.status, headers: [...answer.headers] });
  };
}
