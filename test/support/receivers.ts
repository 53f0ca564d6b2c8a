import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import { type AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { type ParsedMail, simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';

export interface Received {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** An HTTP server on loopback that keeps what it is sent. It keeps its port over a restart. */
export class Receiver {
  requests: Received[] = [];
  answer: (request: Received) => [number, object?] | Promise<[number, object?]> = () => [200];
  private port = 0;
  private readonly server = createServer(async (request, response) => {
    const received = {
      method: request.method!,
      path: request.url!,
      headers: request.headers,
      body: await text(request),
    };
    this.requests.push(received);
    const [status, headers = {}] = await this.answer(received);
    response.writeHead(status, { ...headers }).end(`You called ${received.path}`);
  });

  get url() {
    return `http://127.0.0.1:${this.port}`;
  }

  get bodies() {
    return this.requests.map(({ body }) => JSON.parse(body));
  }

  async start() {
    await once(this.server.listen(this.port, '127.0.0.1'), 'listening');
    this.port = (this.server.address() as AddressInfo).port;
    return this;
  }

  stop() {
    this.server.closeAllConnections();
    return new Promise((done) => this.server.close(done));
  }
}

const reply = (line: string) => Object.assign(new Error(line.slice(4)), { responseCode: parseInt(line) });

/** An SMTP server on loopback that asks for a login, and knows no mailbox called `nobody`. */
export async function mailServer(password: string) {
  const mails: { to: string[]; mail: ParsedMail }[] = [];
  /** A reply such as `451 Try later` for an address, or for `DATA`. The relay's 250 waits for `busy`. */
  const script = { replies: {} as Record<string, string>, busy: (): unknown => undefined };
  const server = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 100,
    onAuth: (login, _session, done) =>
      login.password === password ? done(null, { user: login.username }) : done(new Error('No')),
    onRcptTo: ({ address }, _session, done) => {
      const line = address.startsWith('nobody@') ? '550 No such mailbox' : script.replies[address];
      done(line ? reply(line) : null);
    },
    onData: (stream, { envelope }, done) =>
      void simpleParser(stream).then(async (mail) => {
        if (script.replies.DATA) return done(reply(script.replies.DATA));
        mails.push({ to: envelope.rcptTo.map(({ address }) => address), mail });
        await script.busy();
        done();
      }),
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    mails,
    script,
    port: (server.server.address() as AddressInfo).port,
    stop: () => new Promise<void>((done) => server.close(done)),
  };
}
