const LOOPBACK = /^(localhost|::1|\[::1\]|(::ffff:)?127(\.\d{1,3}){3})$/i;

/**
 * Whether a host name or an address can only mean this machine. A name under `.localhost` does not count, since some
 * resolvers pass it on to DNS.
 */
export function isLoopback(host: string): boolean {
  return LOOPBACK.test(host);
}
