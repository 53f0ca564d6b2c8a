import request from 'supertest';

/** Calls as the web app does, and keeps cookies as a browser does: by name, whatever the port. */
export class Visitor {
  user = '?';

  constructor(
    public url: string,
    readonly headers: Record<string, string> = { origin: url },
    readonly jar = new Map<string, string>(),
  ) {}

  get cookie() {
    return [...this.jar].map((pair) => pair.join('=')).join('; ');
  }

  /** With no body it is a GET. A header given as null is left out. */
  async call(path: string, body?: object | string, headers: Record<string, string | null> = {}) {
    const { origin, pathname, search } = new URL(path, this.url);
    const all = {
      cookie: this.cookie,
      'x-varve-app': encodeURIComponent(this.user),
      ...this.headers,
      ...headers,
    };
    const url = pathname + search;
    const response = await (body === undefined ? request(origin).get(url) : request(origin).post(url))
      .set(Object.fromEntries(Object.entries(all).filter(([, value]) => value)))
      .send(body);
    for (const line of response.get('Set-Cookie') ?? []) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line)!;
      if (value) this.jar.set(name, value);
      else this.jar.delete(name);
    }
    return response;
  }

  async status() {
    const { body } = await this.call('/auth/session');
    this.user = body.user ?? this.user;
    return body;
  }

  async signIn(by: object) {
    const { status, body } = await this.call('/auth/sign-in', by);
    if (status !== 204) throw Object.assign(new Error(body.message), { code: body.code });
    await this.status();
    return this;
  }

  /** Goes to the provider and logs in. Gives the address to which it sends the browser back. */
  async visitProvider(subject: string, returnTo = '/app/') {
    let url = new URL((await this.call('/auth/provider', { returnTo })).body.url);
    const there = new Visitor(url.origin, {});
    while (url.origin === there.url) {
      if (url.pathname.startsWith('/interaction/')) url.searchParams.set('user', subject);
      url = new URL((await there.call(url.href)).headers.location, url);
    }
    return url;
  }

  async graphql(query: string) {
    const { data, errors: [error] = [] } = (await this.call('/graphql', { query })).body;
    if (error) throw Object.assign(new Error(error.message), error.extensions);
    return data;
  }
}
