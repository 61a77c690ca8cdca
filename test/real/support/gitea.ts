import { randomUUID } from 'node:crypto';
import { freePort } from '../../support/free-port.js';
import { createPlainHttp } from './plain-http.js';
import { makeUniqueName, requestServer } from './pool-client.js';
import type { Workspace } from './workspace.js';

function renderSettings({ user, folder }: Workspace, port: number) {
  const sections = {
    DEFAULT: { RUN_USER: user, WORK_PATH: folder },
    server: {
      HTTP_ADDR: '127.0.0.1',
      HTTP_PORT: port,
      ROOT_URL: `http://127.0.0.1:${port}/`,
      OFFLINE_MODE: true,
      DISABLE_SSH: true,
    },
    database: { DB_TYPE: 'sqlite3', PATH: `${folder}/gitea.db`, SQLITE_JOURNAL_MODE: 'WAL', SQLITE_TIMEOUT: 20_000 },
    security: { INSTALL_LOCK: true, PASSWORD_HASH_ALGO: 'pbkdf2_v1' },
    attachment: { ALLOWED_TYPES: '*/*' },
    // Nothing may reach beyond loopback.
    'cron.update_checker': { ENABLED: false },
    mirror: { ENABLED: false },
    openid: { ENABLE_OPENID_SIGNIN: false },
    repository: { DISABLE_MIGRATIONS: true },
    webhook: { ALLOWED_HOST_LIST: 'loopback' },
  };
  return Object.entries(sections)
    .flatMap(([section, values]) => [`[${section}]`, ...Object.entries(values).map((pair) => pair.join(' = '))])
    .join('\n');
}

export async function startGitea(workspace: Workspace) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const config = ['--config', workspace.write('app.ini', renderSettings(workspace, port))];
  await workspace.start('gitea', [...config, 'web']);
  await workspace.waitUntil(() => createPlainHttp({ baseUrl: url, headers: {} }).get('/api/v1/version'));

  async function addUser(name: string, ...flags: string[]) {
    const password = randomUUID();
    const account = ['--username', name, '--password', password, '--email', `${name}@example.org`];
    await workspace.run('gitea', [
      ...config,
      'admin',
      'user',
      'create',
      ...account,
      '--must-change-password=false',
      ...flags,
    ]);
    const headers = { authorization: `Basic ${btoa(`${name}:${password}`)}` };
    const asUser = createPlainHttp({ baseUrl: `${url}/api/v1`, headers });
    const { sha1 } = await asUser.post(`/users/${name}/tokens`, { name: 'tests', scopes: ['all'] });
    return { name, password, token: String(sha1) };
  }

  return {
    url,
    baseUrl: `${url}/api/v1`,
    specUrl: `${url}/swagger.v1.json`,
    admin: await addUser('alice', '--admin'),
    user: await addUser('bob'),
  };
}

/** The run's Gitea. `http` acts as its administrator, with paths below `baseUrl`. */
export async function useGitea() {
  const gitea = await requestServer<Awaited<ReturnType<typeof startGitea>>>('gitea');
  const http = createPlainHttp({ baseUrl: gitea.baseUrl, headers: { authorization: `token ${gitea.admin.token}` } });

  /** A new organisation with a private repository, which has a first commit on `main` and issues "Bug 1" and so on. */
  async function seedOrganisation({ issues = 0 } = {}) {
    const [owner, repo] = [makeUniqueName('org-'), 'app'];
    await http.post('/orgs', { username: owner });
    await http.post(`/orgs/${owner}/repos`, { name: repo, private: true, auto_init: true, default_branch: 'main' });
    for (let number = 1; number <= issues; number++) {
      await http.post(`/repos/${owner}/${repo}/issues`, { title: `Bug ${number}`, body: `Steps for bug ${number}` });
    }
    return { owner, repo };
  }

  return { ...gitea, http, seedOrganisation };
}
