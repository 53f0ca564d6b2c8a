import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePorts, LIFETIME_MS } from '../../support/machine.js';
import { scratchFolder } from '../../support/store.js';
import { makeCertificates } from './certificates.js';
import { brokerClassPath, run } from './tools.js';

export const USER = { name: 'varve', password: 'correct-horse' };

export type Broker = Awaited<ReturnType<typeof newBroker>>;

/** One KRaft node on loopback, not yet started. `secure` wants TLS, a client certificate and SASL. */
export async function newBroker() {
  const [classPath, certificates] = await Promise.all([brokerClassPath(), makeCertificates()]);
  const [port, brokerPort, ...ports] = await freePorts(5);
  const [plain, secure, controller] = ports.map((one) => `127.0.0.1:${one}`);
  const folder = scratchFolder();
  const login = 'org.apache.kafka.common.security';
  const properties = join(folder, 'server.properties');
  writeFileSync(
    properties,
    `process.roles=broker,controller
    node.id=1
    controller.quorum.voters=1@${controller}
    controller.listener.names=CONTROLLER
    listeners=PLAINTEXT://${plain},SECURE://${secure},CONTROLLER://${controller},PROXIED://127.0.0.1:${brokerPort}
    advertised.listeners=PLAINTEXT://${plain},SECURE://${secure},PROXIED://127.0.0.1:${port}
    listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SECURE:SASL_SSL,CONTROLLER:PLAINTEXT,PROXIED:PLAINTEXT
    log.dirs=${join(folder, 'data')}
    auto.create.topics.enable=false
    offsets.topic.replication.factor=1
    offsets.topic.num.partitions=1
    group.initial.rebalance.delay.ms=0
    group.min.session.timeout.ms=1000
    broker.session.timeout.ms=3000
    broker.heartbeat.interval.ms=300
    log.cleaner.enable=false
    sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
    listener.name.secure.plain.sasl.jaas.config=${login}.plain.PlainLoginModule required user_${USER.name}="${USER.password}";
    listener.name.secure.scram-sha-256.sasl.jaas.config=${login}.scram.ScramLoginModule required;
    listener.name.secure.scram-sha-512.sasl.jaas.config=${login}.scram.ScramLoginModule required;
    listener.name.secure.ssl.client.auth=required
    ssl.keystore.type=PEM
    ssl.keystore.location=${certificates.keystore}
    ssl.truststore.type=PEM
    ssl.truststore.location=${certificates.ca}`,
  );
  const java = [
    '-Xmx512m',
    '-XX:TieredStopAtLevel=1',
    '-XX:+UseSerialGC',
    `-Djava.io.tmpdir=${folder}`,
    '-cp',
    classPath,
  ];
  const users = [256, 512].map(
    (bits) => `--add-scram=SCRAM-SHA-${bits}=[name=${USER.name},password=${USER.password}]`,
  );
  const cluster = `--cluster-id=${randomBytes(16).toString('base64url')}`;
  await run('java', [...java, 'kafka.tools.StorageTool', 'format', '-c', properties, cluster, ...users]);

  let child: ChildProcess | undefined;
  return {
    plain,
    secure,
    /** A listener that tells clients to come back by `port`, where a test may put a proxy. */
    proxied: { port, brokerPort },
    certificates,
    async start() {
      const started = spawn('java', [...java, 'kafka.Kafka', properties], {
        stdio: ['ignore', 'ignore', 'pipe'],
        timeout: LIFETIME_MS,
        killSignal: 'SIGKILL',
      });
      child = started;
      let log = '';
      await new Promise((ready, fail) => {
        started.stderr.setEncoding('utf8').on('data', (text) => {
          log = log.slice(-5000) + text;
          if (log.includes('Kafka Server started')) ready(null);
        });
        started.on('error', fail).on('close', () => fail(new Error(`The broker ended: ${log}`)));
      });
    },
    async kill() {
      if (child?.kill('SIGKILL')) await once(child, 'close');
    },
  };
}
