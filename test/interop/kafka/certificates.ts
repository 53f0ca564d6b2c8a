import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../../support/store.js';
import { run } from './tools.js';

/** A new authority, and what it has signed for a broker on loopback and for a client. */
export async function makeCertificates() {
  const folder = scratchFolder();
  const issue = async (name: string, ...options: string[]) => {
    const [cert, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
    const request = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=${name}`.split(' ');
    await run('openssl', [...request, '-out', cert, '-keyout', key, ...options]);
    return { cert, key };
  };
  const authority = await issue('authority');
  const signed = ['-CA', authority.cert, '-CAkey', authority.key, '-addext', 'basicConstraints=CA:FALSE'];
  const broker = await issue('broker', ...signed, '-addext', 'subjectAltName=IP:127.0.0.1');
  const keystore = join(folder, 'keystore.pem');
  writeFileSync(keystore, readFileSync(broker.key, 'utf8') + readFileSync(broker.cert, 'utf8'));
  return { ca: authority.cert, keystore, client: await issue('client', ...signed) };
}
