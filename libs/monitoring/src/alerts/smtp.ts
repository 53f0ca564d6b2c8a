import { Socket } from 'node:net';
import { isLoopback } from '#access';
import { type Failure, noAnswer } from './failure.js';
import type { Secrets } from './secrets-key.js';

/** The last two are those of RFC 5321, section 4.5.3.2, which warns that shorter ones deliver a mail twice. */
const TIMEOUTS = {
  dnsTimeout: 10_000,
  connectionTimeout: 10_000,
  greetingTimeout: 5 * 60_000,
  socketTimeout: 10 * 60_000,
};

export interface Mail {
  readonly id: string;
  readonly from: string;
  readonly to: readonly string[];
  readonly subject: string;
  readonly text: string;
}

interface SmtpError {
  readonly command?: string;
  readonly response?: string;
  readonly responseCode?: number;
  readonly recipient?: string;
  readonly rejectedErrors?: readonly SmtpError[];
}

/** Gives the recipients who did not get it, each with the reason. A relay answers for each of them apart. */
export async function sendMail(
  { url }: Secrets,
  { id, from, to, subject, text }: Mail,
  cutOff: AbortSignal,
): Promise<Map<string, Failure>> {
  const { createTransport } = await import('nodemailer');
  const { protocol, hostname, port, username, password } = new URL(url);
  const host = hostname.replace(/^\[|\]$/g, '');
  const secure = protocol === 'smtps:';
  // The mailer has no way to end a conversation, so Varve keeps hold of the socket.
  const socket = new Socket().on('error', () => undefined);
  const hangUp = (): void => void socket.destroy(new Error('Cut off'));
  const transport = createTransport({
    ...TIMEOUTS,
    socket,
    host,
    secure,
    port: Number(port) || (secure ? 465 : 25),
    ...(username && { auth: { user: decodeURIComponent(username), pass: decodeURIComponent(password) } }),
    // A password crosses no network in the clear.
    requireTLS: username !== '' && !isLoopback(host),
    disableFileAccess: true,
    disableUrlAccess: true,
  });
  cutOff.addEventListener('abort', hangUp);
  try {
    cutOff.throwIfAborted();
    const sent = await transport.sendMail({
      from: { name: 'Varve', address: from },
      to: to.map((address) => ({ name: '', address })),
      // A mail reader decodes what looks like an encoded word.
      subject: subject.replaceAll('=?', '= ?'),
      text,
      messageId: `<${id}@${from.split('@').at(-1) ?? ''}>`,
      headers: { 'Auto-Submitted': 'auto-generated' },
    });
    return byRecipient(to, (sent as SmtpError).rejectedErrors ?? []);
  } catch (thrown) {
    const error = thrown as SmtpError;
    if (error.rejectedErrors) return byRecipient(to, error.rejectedErrors);
    const failure: Failure = cutOff.aborted
      ? { error: 'No answer in time', kind: 'unavailable' }
      : failureOf(error);
    return new Map(to.map((address) => [address, failure]));
  } finally {
    cutOff.removeEventListener('abort', hangUp);
    transport.close();
  }
}

/** The mailer writes a domain in lower case. */
function byRecipient(to: readonly string[], errors: readonly SmtpError[]): Map<string, Failure> {
  const failures = new Map(errors.map((error) => [error.recipient?.toLowerCase(), failureOf(error)]));
  return new Map(
    to.flatMap((address) => {
      const failure = failures.get(address.toLowerCase());
      return failure ? [[address, failure] as const] : [];
    }),
  );
}

function failureOf(reply: SmtpError): Failure {
  const { command, response = '', responseCode } = reply;
  if (responseCode === undefined) return { error: noAnswer(reply), kind: 'unavailable' };
  const error = `SMTP ${responseCode}`;
  // A refused sender or login is fixed in the target, 530 asks for a login, and 421 closes the service.
  if (!['RCPT TO', 'DATA'].includes(command ?? '') || [421, 530].includes(responseCode))
    return { error, kind: 'unavailable' };
  // "Relaying denied" (5.7.x) ends with a change at the relay, and 552 means a full mailbox or too many recipients.
  const canPass = command === 'RCPT TO' && (responseCode === 552 || /^\d+[ -]5\.7\./.test(response));
  return { error, kind: responseCode < 500 || canPass ? 'unclear' : 'refused' };
}
