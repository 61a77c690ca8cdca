/** Runs inside the CLI's process, before the CLI. Node's fetch would otherwise ignore the proxy that our reads take. */
import { EnvHttpProxyAgent, setGlobalDispatcher } from 'undici';

// Most proxies open tunnels to port 443 alone, so plain http is forwarded instead.
setGlobalDispatcher(new EnvHttpProxyAgent({ proxyTunnel: false }));
