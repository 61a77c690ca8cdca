import manifest from '../../package.json' with { type: 'json' };

export const VERSION: string = manifest.version;

/** How the server introduces itself to a client. */
export const SERVER_INFO = { name: 'specgate', version: VERSION } as const;
