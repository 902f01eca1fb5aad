// Puts into words why a connection could not be made, or broke before its first answer.
import { errors } from 'undici'
import { Failure, messageOf } from '#shared/errors.ts'

const CERTIFICATE_PROBLEMS: [RegExp, string][] = [
  [/^CERT_HAS_EXPIRED$/, "has expired. If this computer's clock is right, the service must renew it"],
  [/^CERT_NOT_YET_VALID$/, "is not valid yet. Check this computer's clock"],
  [/^ERR_TLS_CERT_ALTNAME_INVALID$/, 'was made for another name'],
  [
    /SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|^CERT_UNTRUSTED$/,
    "comes from an authority that this computer does not trust. If it is your company's, save the authority's " +
      "certificate as authorities.pem in Patchbay's data folder, and try again. Or add it to the system's trust " +
      'store, and restart Patchbay',
  ],
  [/CERT|^INVALID_(CA|PURPOSE)$/, 'was refused'],
]

const REASONS: Record<string, string> = {
  ENOTFOUND: 'its name was not found',
  EAI_AGAIN: 'its name could not be looked up',
  ECONNREFUSED: 'it refused the connection',
  ECONNRESET: 'it hung up during the TLS handshake, as a server may that wants a client certificate which it trusts',
  ENETUNREACH: 'the network is down',
  EHOSTUNREACH: 'there is no route to it',
  UND_ERR_CONNECT_TIMEOUT: 'it did not answer',
  ERR_SSL_WRONG_VERSION_NUMBER: 'it does not speak https: on that port',
}

/** The TLS alerts by which a server turns down its client. A handshake failure has other causes too. */
const CLIENT_PROBLEMS: [RegExp, string][] = [
  [/ALERT_CERTIFICATE_REQUIRED$/, 'asks for a client certificate. Set one for this connection'],
  [/ALERT_CERTIFICATE_EXPIRED$/, 'says that the client certificate has expired'],
  [/ALERT_(\w*CERTIFICATE\w*|UNKNOWN_CA|ACCESS_DENIED)$/, 'wants a client certificate that it trusts'],
  [/ALERT_HANDSHAKE_FAILURE$/, 'refused the TLS handshake. It may want a client certificate'],
]

function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : ''
}

function certificateRefusal(host: string, error: unknown): Failure | undefined {
  const code = codeOf(error)
  const problem = CLIENT_PROBLEMS.find(([pattern]) => pattern.test(code))?.[1]
  return problem ? new Failure('failed', `${host} ${problem} (${code}).`, { cause: error }) : undefined
}

/** Nothing was sent. The code is `offline` if the cause may go away by itself, and `failed` if it will not. */
export function connectFailure(host: string, error: unknown): Failure {
  if (error instanceof Failure) return error
  const refusal = certificateRefusal(host, error)
  if (refusal) return refusal
  const code = codeOf(error)
  const problem = CERTIFICATE_PROBLEMS.find(([pattern]) => pattern.test(code))?.[1]
  if (problem) return new Failure('failed', `The certificate of ${host} ${problem} (${code}).`, { cause: error })
  const reason = REASONS[code] ?? (messageOf(error) || code)
  return new Failure('offline', `${host} could not be reached: ${reason}.`, { cause: error })
}

/**
 * Under TLS 1.3, a server turns its client's certificate down only after the request has left. An alert proves that it
 * read nothing. Many only hang up, which proves nothing, so that stays the TypeError of a request that broke off.
 */
export function explainBreak({ protocol, hostname }: URL, error: TypeError): Error {
  const { cause } = error
  const refusal = certificateRefusal(hostname, cause)
  // Node's fetch has its own copy of undici, whose errors pass this test too.
  const wasMute =
    cause instanceof errors.SocketError ? cause.socket?.bytesRead === 0 : /^(ECONNRESET|EPIPE)$/.test(codeOf(cause))
  if (refusal || protocol !== 'https:' || !wasMute) return refusal ?? error
  const hint = `${hostname} hung up without an answer. If it always does, it may want a client certificate that it trusts.`
  return new TypeError(error.message, { cause: new Failure('offline', hint, { cause }) })
}
