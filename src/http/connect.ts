import type { Service } from '../openapi/operation.js';
import { openChannel } from './channel.js';
import type { Connection, ConnectionOptions } from './connection.js';
import { setHeader } from './request.js';

/** Checks the options at once, with a `ConfigError`, and opens no socket until the first request. */
export function connect(service: Service, options: ConnectionOptions = {}): Connection {
  const { baseUrl, secrets, writerOf, deliver } = openChannel(service, options);
  return {
    baseUrl,
    secrets,
    async send(route, input, sendOptions) {
      const request = writerOf(route)(input);
      if (sendOptions?.headers) {
        for (const [name, value] of Object.entries(sendOptions.headers)) setHeader(request, name, value);
      }
      return await deliver(route, request, sendOptions);
    },
  };
}
