import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { NestFactory } from '@nestjs/core';
import { ExpressAdapter } from '@nestjs/platform-express';
import {
  bearerGate,
  Credentials,
  type Gate,
  isLoopback,
  issueAdminKey,
  localName,
  loopbackGate,
  type Persona,
  Sessions,
  soleKeyGate,
} from '#access';
import { DataFolder } from '#folder';
import { Intake, Rejects, RulesUpgrade } from '#ingest';
import { requireTimeZone, Retention, settleTimeZone, Signer } from '#integrity';
import { Ledger, type Principal } from '#ledger';
import { codeOf, messageOf, VarveError } from '#model';
import { Courier, LOCKED, Monitor, protectSecrets, SecretsKey } from '#monitoring';
import { Review } from '#review';
import type { Instant } from '#time';
import { AppModule } from './app.module.js';
import { type Certificate, leafOf } from './certificate.js';
import { frontDoor } from './http/front-door.js';
import { handleIntake } from './http/intake-routes.js';
import { servedRoutes } from './http/routes.js';
import { openLog } from './observe/log.js';
import { Metrics } from './observe/metrics.js';
import { observe } from './observe/requests.js';
import type { Services } from './services.js';
import type { Settings } from './settings.js';

export type Access =
  | { readonly mode: 'keys'; readonly replaceAdminKey?: boolean; readonly personas?: readonly Persona[] }
  | { readonly mode: 'open' }
  /** For a command that opens the store itself. It has a one-time key, unless its user gave one of the store's. */
  | { readonly mode: 'private'; readonly key: string | null };

export interface ServerOptions {
  readonly dataDir: string;
  readonly host: string;
  /** The first that is free is taken; 0 is any. */
  readonly ports: readonly number[];
  /** With one, the port speaks HTTPS only. */
  readonly certificate?: Certificate | null;
  readonly access: Access;
  readonly settings: Settings;
  /** Evaluates health and sends alerts. A command's private server does not. */
  readonly monitors?: boolean;
  /** For the command that changes the store's zone, which is the cure for a setting that differs from it. */
  readonly allowsOtherTimeZone?: boolean;
  /** In place of the database's. Only an empty store, or one that began so, accepts it. */
  readonly clock?: () => Instant;
  /** Lowers the limit of a walk, so that a small estate shows how answers behave at it. */
  readonly maxEdges?: number;
  /** Runs once the store is open, before anything is served. */
  readonly prepare?: (ledger: Ledger, intake: Intake) => Promise<void>;
}

export interface RunningServer {
  readonly url: string;
  readonly ledger: Ledger;
  readonly monitor: Monitor;
  readonly courier: Courier;
  /** Each as its method and path. */
  readonly routes: readonly string[];
  /** The administrator's key, on the start that made it. */
  readonly newAdminKey: string | null;
  /** Finishes the requests in flight, then closes the store. */
  close(): Promise<void>;
}

/** Longer than the idle time of load balancers and clients' pools, which do not all resend on a closed socket. */
const KEEP_ALIVE_MS = 75_000;
const DRAIN_MS = 10_000;
/** Each may hold a small body, which no other limit counts. */
const MAX_CONNECTIONS = 10_000;

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { dataDir, host, certificate, access, settings } = options;
  if (access.mode === 'open' && !isLoopback(host)) {
    throw new VarveError('BAD_USER_INPUT', `--no-auth binds loopback only, and ${host} is not loopback.`);
  }
  if (certificate && settings.publicUrl?.startsWith('http:')) {
    throw new VarveError('BAD_USER_INPUT', 'VARVE_PUBLIC_URL: must start with https:// on a server with TLS');
  }
  // A command's own server shares its standard error, and has only faults to add there.
  const isQuiet = access.mode === 'private' && settings.logLevel === 'info';
  const log = openLog(isQuiet ? 'warn' : settings.logLevel);
  const folder = new DataFolder(dataDir);
  const secretsKey = new SecretsKey(folder, settings.secretsKeyFile);
  const ledger = await Ledger.open({ dataDir, databaseUrl: settings.databaseUrl }, (error) => {
    log.error({ err: error }, 'Upkeep of the store failed');
  });
  const http = httpServer(certificate);
  http.maxConnections = MAX_CONNECTIONS;
  try {
    const isServing = access.mode !== 'private';
    const signer = new Signer(ledger, folder, settings.signingKeyFile);
    await settleTimeZone(ledger, settings.timeZone, isServing);
    if (!options.allowsOtherTimeZone) requireTimeZone(ledger, settings.timeZone);
    if (isServing) await signer.checkAtStart((message) => log.warn(message));
    // A command's folder need not be that of a PostgreSQL store's servers, so a key in it is not taken for theirs.
    else if (settings.databaseUrl === undefined) await signer.settle();
    ledger.maxEdges = options.maxEdges ?? null;
    if (options.clock) await ledger.keepTimeBy(options.clock);
    const upgrade = new RulesUpgrade(ledger);
    const isUpgradeDue = await upgrade.isDue();
    // A command's own server has no background, and would answer by the old rules.
    if (isUpgradeDue && access.mode === 'private') {
      log.warn('Deriving the lineage again by the rules of this version, which is done only once');
      await upgrade.run();
    }
    const intake = new Intake(ledger);
    await options.prepare?.(ledger, intake);
    const credentials = new Credentials(ledger, settings.oidc);
    const gate = await gateFor(access, ledger, credentials);
    const retention = new Retention(ledger);
    const monitor = new Monitor(ledger, ledger.zones.present);
    const isVisitor = access.mode === 'private' && settings.databaseUrl !== undefined && !folder.adminKey();
    const locked = await protectSecrets(ledger, secretsKey, { isVisitor });
    if (access.mode !== 'private')
      for (const name of locked) log.error(`This server sends nothing to the target ${name}. ${LOCKED}`);
    const courier = new Courier(ledger, secretsKey, ledger.zones.present, settings.publicUrl);
    const services: Services = {
      ledger,
      intake,
      rejects: new Rejects(ledger),
      review: new Review(ledger, ledger.zones.present),
      retention,
      monitor,
      courier,
      secretsKey,
      signer,
      credentials,
      gate,
      guardsEverything: access.mode === 'open',
      sessions: access.mode === 'keys' ? new Sessions(ledger, credentials, access.personas) : null,
      isLocal: isLoopback(host),
      settings,
      log,
      metrics: new Metrics(),
    };
    const routes = frontDoor(services);
    const app = await NestFactory.create(AppModule.over(services), new ExpressAdapter(routes), {
      logger: false,
      bodyParser: false,
      abortOnError: false,
    });
    await app.init();
    http.on('request', (request, response) => {
      observe(services, request, response);
      if (!handleIntake(services, request, response)) void routes(request, response);
    });
    // Loaded only where it is used: the client adds much to the time of a start.
    const kafka =
      settings.kafka && new (await import('./kafka/kafka-intake.js')).KafkaIntake(services, settings.kafka);
    const url = urlOf(certificate ? 'https' : 'http', host, await listen(http, host, options.ports));
    // Last, so that a start that fails has not used up the one showing of the key.
    const newAdminKey =
      access.mode === 'keys'
        ? await issueAdminKey(ledger, folder, access.replaceAdminKey ? await localPrincipal(ledger) : null)
        : null;
    if (access.mode !== 'private') folder.announceServer(url, certificate ? leafOf(certificate) : undefined);
    kafka?.start();
    if (isUpgradeDue && access.mode !== 'private')
      upgrade.start((error) => log.error({ err: error }, 'Deriving the lineage by the new rules failed'));
    if (access.mode !== 'private')
      retention.start((error) => log.error({ err: error }, 'Expiring events failed'));
    if (options.monitors) {
      monitor.start((error) => log.error({ err: error }, 'Evaluating health failed'));
      courier.start((error) => log.error({ err: error }, 'Sending alerts failed'));
    }
    const close = async (): Promise<void> => {
      folder.withdrawServer(url);
      // What has been fetched from Kafka still needs the intake.
      await Promise.all([
        kafka ? kafka.stop().then(() => intake.stop()) : intake.stop(),
        upgrade.stop(),
        retention.stop(),
        monitor.stop(),
        courier.stop(),
        drain(http),
      ]);
      await app.close();
      await ledger.close();
    };
    return { url, ledger, monitor, courier, routes: servedRoutes(routes), newAdminKey, close };
  } catch (error) {
    http.close();
    await ledger.close();
    throw error;
  }
}

async function gateFor(access: Access, ledger: Ledger, credentials: Credentials): Promise<Gate> {
  if (access.mode === 'keys') return bearerGate(credentials);
  if (access.mode === 'open') return loopbackGate(await localPrincipal(ledger));
  return access.key === null
    ? bearerGate(credentials)
    : soleKeyGate(access.key, await localPrincipal(ledger));
}

function localPrincipal(ledger: Ledger): Promise<Principal> {
  return ledger.principal(localName());
}

function httpServer(certificate: Certificate | null | undefined): Server {
  const options = { keepAliveTimeout: KEEP_ALIVE_MS };
  // Draining cannot close a connection that is still in its handshake, so that must end by itself.
  return certificate
    ? createTlsServer({ ...options, ...certificate, handshakeTimeout: DRAIN_MS })
    : createServer(options);
}

async function listen(http: Server, host: string, [port, ...others]: readonly number[]): Promise<number> {
  try {
    await once(http.listen({ host, port, backlog: 4096 }), 'listening');
    return (http.address() as AddressInfo).port;
  } catch (error) {
    const taken = codeOf(error) === 'EADDRINUSE';
    if (taken && others.length > 0) return listen(http, host, others);
    const reason = taken ? 'it is in use. Choose another with --port.' : messageOf(error);
    throw new VarveError('UNAVAILABLE', `Cannot listen on ${host} port ${port ?? 0}: ${reason}`);
  }
}

async function drain(http: Server): Promise<void> {
  const sweep = setInterval(() => http.closeIdleConnections(), 20);
  const deadline = setTimeout(() => http.closeAllConnections(), DRAIN_MS);
  await new Promise((done) => http.close(done));
  clearInterval(sweep);
  clearTimeout(deadline);
}

function urlOf(scheme: string, host: string, port: number): string {
  const reachable = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host;
  return `${scheme}://${reachable.includes(':') ? `[${reachable}]` : reachable}:${port}`;
}
