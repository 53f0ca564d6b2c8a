import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';

const API = { fetch: 1, metadata: 3, apiVersions: 18 };

/** Calls back with each request or response, its length included. */
function onFrames(socket: Socket, take: (frame: Buffer) => void) {
  let pending = Buffer.alloc(0);
  socket.on('data', (chunk) => {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= 4 && pending.length >= 4 + pending.readInt32BE(0)) {
      const end = 4 + pending.readInt32BE(0);
      take(pending.subarray(0, end));
      pending = pending.subarray(end);
    }
  });
}

function replace(frame: Buffer, hex: string, by: string) {
  const [found, replacement] = [hex, by].map((text) => Buffer.from(text.replaceAll(' ', ''), 'hex'));
  const at = frame.indexOf(found, 12);
  if (at >= 0) replacement.copy(frame, at);
}

/** Stands before the broker's `proxied` listener, and makes it look older, or its partition 2 broken. */
export async function faultyProxy({ port, brokerPort }: { port: number; brokerPort: number }) {
  const state = {
    fault: null as 'no leader' | 'fetch error' | 'dead leader' | null,
    newestFetch: null as number | null,
    fetchVersions: new Set<number>(),
  };
  const sockets = new Set<Socket>();
  const server = createServer((client) => {
    const broker = connect(brokerPort, '127.0.0.1');
    const asked = new Map<number, number>();
    for (const socket of [client, broker]) {
      sockets.add(socket);
      socket.on('error', () => undefined).on('close', () => [client, broker].map((one) => one.destroy()));
    }
    onFrames(client, (request) => {
      const api = request.readInt16BE(4);
      asked.set(request.readInt32BE(8), api);
      if (api === API.fetch) state.fetchVersions.add(request.readInt16BE(6));
      // The broker itself answers an error for a partition that is asked for under a leader epoch yet to come.
      if (api === API.fetch && state.fault === 'fetch error')
        replace(request, '00000002 ffffffff 00000000', '00000002 00000063');
      broker.write(request);
    });
    onFrames(broker, (response) => {
      const api = asked.get(response.readInt32BE(4));
      // Each of these is a partition's error code, its number and its leader.
      const healthy = '0000 00000002 00000001';
      if (api === API.metadata && state.fault === 'no leader')
        replace(response, healthy, '0005 00000002 ffffffff');
      if (api === API.metadata && state.fault === 'dead leader')
        replace(response, healthy, '0000 00000002 00000007');
      if (api === API.apiVersions && state.newestFetch !== null) {
        // After the header come seven bytes for each API: its key, and its oldest and newest versions.
        let at = 11;
        while (response.readInt16BE(at) !== API.fetch) at += 7;
        response.writeInt16BE(state.newestFetch, at + 4);
      }
      client.write(response);
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const stop = () => {
    for (const socket of sockets) socket.destroy();
    return new Promise((done) => server.close(done));
  };
  return Object.assign(state, { address: `127.0.0.1:${port}`, stop });
}
