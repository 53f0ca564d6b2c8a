import { destination, type DestinationStream, type Logger, pino, stdTimeFunctions } from 'pino';
import { codeOf, messageOf } from '#model';
import { maskText } from '#openlineage';

const MAX_TEXT = 4000;
const MAX_CAUSES = 3;

const masked = (text: string): string => maskText(text).slice(0, MAX_TEXT);

/** Drivers hang rows, parameters and settings on their errors, so only these parts are logged. */
function describeError(error: unknown, depth = 0): object {
  const { name, stack, cause } = (error ?? {}) as Partial<Error>;
  return {
    type: name,
    code: codeOf(error),
    message: masked(messageOf(error)),
    stack: stack?.match(/^ {4}at .*/gm)?.map((frame) => masked(frame.trim())),
    cause: cause === undefined || depth === MAX_CAUSES ? undefined : describeError(cause, depth + 1),
  };
}

/** A line that cannot be written, as on a full disk, is dropped with its stream. It would end the process. */
function standardError(): DestinationStream {
  const open = (): DestinationStream =>
    destination({ dest: 2, sync: true }).on('error', () => (stream = open()));
  let stream = open();
  return { write: (line) => stream.write(line) };
}

/** One JSON object a line, on standard error. */
export function openLog(level: string): Logger {
  return pino(
    {
      level,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError, cause: (cause) => masked(String(cause)) },
    },
    standardError(),
  );
}
