/** Runs inside the CLI's process, before the CLI. Node would otherwise ignore the proxy that our reads take. */
import { bootstrap } from 'global-agent';
import { EnvHttpProxyAgent, setGlobalDispatcher } from 'undici';

// Most proxies open tunnels to port 443 alone, so plain http is forwarded instead.
setGlobalDispatcher(new EnvHttpProxyAgent({ proxyTunnel: false }));
// The CLI uploads files with node:https, and not with fetch.
bootstrap({ environmentVariableNamespace: '' });
