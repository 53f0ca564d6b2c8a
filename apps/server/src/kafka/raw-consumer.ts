import {
  type API,
  type APIWithCallback,
  type Callback,
  type ClusterMetadata,
  type Connection,
  Consumer,
  kGetApi,
  ProtocolError,
  type Reader,
  ResponseError,
} from '@platformatic/kafka';
import { mustGet } from '#model';
import type { Position } from './batches.js';

/** As stored, so before unzipping. A broker sends its first batch whatever the size. */
const FETCH_BYTES = 2 ** 20;
/** Earlier versions of Fetch, which Kafka spoke until 3.1, know a topic by its name. */
const TOPIC_IDS_FROM = 13;

interface Fetched {
  /** Kafka's name for it, such as `NOT_LEADER_OR_FOLLOWER`. */
  readonly error: string | null;
  /** As the broker stores them. The last may be cut short. */
  readonly batches: Buffer;
}

const keyOf = (topic: string, partition: number): string => `${topic} ${partition}`;

/**
 * The client unzips all that a fetch brings at once, whatever it comes to, and fails a whole request for one
 * partition's error. This one leaves the batches as they are, and each error with its partition.
 */
export class RawConsumer extends Consumer {
  async fetchRaw<P extends Position>(
    leader: number,
    positions: readonly P[],
    topics: ClusterMetadata['topics'],
    maxWaitTime: number,
  ): Promise<[P, Fetched][]> {
    const version = await this.versionOf('Fetch');
    const idOf = (topic: string): string => (version < TOPIC_IDS_FROM ? topic : mustGet(topics, topic).id);
    const fetched = (await this.fetch({
      node: leader,
      maxBytes: FETCH_BYTES,
      maxWaitTime,
      topics: positions.map(({ topic, partition, offset }) => ({
        topicId: idOf(topic),
        partitions: [
          {
            partition,
            fetchOffset: offset,
            partitionMaxBytes: FETCH_BYTES,
            currentLeaderEpoch: -1,
            lastFetchedEpoch: -1,
          },
        ],
      })),
    })) as unknown as Map<string, Fetched>;
    // A broker that throttles the client answers with no partitions.
    const nothing = { error: null, batches: Buffer.alloc(0) };
    return positions.map((one) => [one, fetched.get(keyOf(idOf(one.topic), one.partition)) ?? nothing]);
  }

  override [kGetApi]<Arguments extends unknown[], Response>(
    name: string,
    callback: Callback<API<Arguments, Response>>,
  ): void {
    super[kGetApi]<Arguments, Response>(name, (error, api) => {
      if (error || !api || (name !== 'Fetch' && name !== 'Metadata')) {
        callback(error, api);
        return;
      }
      const raw: APIWithCallback<Arguments, Response> = (connection, ...rest) => {
        const send: Connection['send'] = (key, version, payload, parser, ...others) => {
          const own = name === 'Fetch' ? parseFetch : despitePartitionErrors(parser);
          connection.send(key, version, payload, own as typeof parser, ...others);
        };
        api({ send } as Connection, ...rest);
      };
      callback(null, Object.assign(raw, api));
    });
  }

  private versionOf(name: string): Promise<number> {
    return new Promise((resolve, reject) =>
      this[kGetApi](name, (error, api) => (error ? reject(error) : resolve(api?.version ?? 0))),
    );
  }
}

/** A partition with no leader is listed with an error, and with -1 for its leader, which says enough. */
function despitePartitionErrors<Given extends unknown[]>(parse: (...given: Given) => unknown): typeof parse {
  return (...given) => {
    try {
      return parse(...given);
    } catch (error) {
      const isOfPartition = ({ path }: ProtocolError): boolean => String(path).includes('/partitions/');
      if (error instanceof ResponseError && (error.errors as ProtocolError[]).every(isOfPartition))
        return error.response as unknown;
      throw error;
    }
  };
}

/** Versions 12 to 17, which differ only in how they name a topic and in tagged fields. */
function parseFetch(
  _correlationId: number,
  key: number,
  version: number,
  reader: Reader,
): Map<string, Fetched> {
  const fetched = new Map<string, Fetched>();
  reader.skip(4); // The throttle time
  const failure = reader.readInt16();
  if (failure !== 0) throw new ResponseError(key, version, { '/': [failure, null] }, {});
  reader.skip(4); // The session
  reader.readArray(() => {
    const topic = version < TOPIC_IDS_FROM ? reader.readString() : reader.readUUID();
    reader.readArray(() => {
      const partition = reader.readInt32();
      const code = reader.readInt16();
      reader.skip(24); // Three offsets
      reader.readArray(() => reader.skip(16)); // Aborted transactions
      reader.skip(4); // The preferred replica
      const error = code === 0 ? null : String(new ProtocolError(code).apiId);
      fetched.set(keyOf(topic, partition), { error, batches: reader.readBytes() });
    });
  });
  return fetched;
}
