import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** A relay before the database of this URL, which can fail as a network does. */
export async function relayTo(databaseUrl: string) {
  const url = new URL(databaseUrl);
  const target = { host: url.hostname, port: Number(url.port || 5432), allowHalfOpen: true };
  const links = new Set<Socket[]>();
  let newOnes: 'relayed' | 'ignored' | 'reset' = 'relayed';
  const relay = createServer({ allowHalfOpen: true }, (near) => {
    near.on('error', () => undefined);
    if (newOnes === 'reset') near.resetAndDestroy();
    else if (newOnes === 'ignored') links.add([near]);
    else {
      const far = connect(target).on('error', () => undefined);
      near.pipe(far).pipe(near);
      links.add([near, far]);
    }
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  url.host = `127.0.0.1:${(relay.address() as AddressInfo).port}`;
  const sockets = () => [...links].flat();
  const network = {
    /** Open connections carry nothing more, and neither end is told. */
    forget: () => sockets().forEach((socket) => socket.unpipe()),
    silence() {
      network.forget();
      newOnes = 'ignored';
    },
    refuse() {
      sockets().forEach((socket) => socket.destroy());
      newOnes = 'reset';
    },
    /** New connections go to another server, as behind a virtual address. */
    pointAt: (port: number) => (target.port = port),
    mend: () => (newOnes = 'relayed'),
  };
  const close = () => {
    network.refuse();
    relay.close();
  };
  return { url: url.href, host: url.host, network, close };
}
