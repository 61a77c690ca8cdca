/** The ten jobs, and the repository that they are done in. They were fixed before anything was tuned for them. */
import assert from 'node:assert';
import type { createPlainHttp } from '../../../real/support/plain-http.js';

type Http = ReturnType<typeof createPlainHttp>;

/** What a job needs of one operation, which a server must have shown before the agent may use it. */
export interface Need {
  readonly operation: string;
  /** The words with which the agent first looks for it. */
  readonly query: string;
  readonly args: string[];
  readonly body?: string[];
  /** The fields of its result that the job reads. */
  readonly fields?: string[];
  readonly isPaged?: boolean;
  readonly writes?: boolean;
}

export interface Api {
  call(operation: string, args?: object, body?: object): Promise<unknown>;
  all(operation: string, args: object): Promise<unknown[]>;
}

export interface Job {
  readonly title: string;
  readonly needs: Need[];
  /** Its source is also sent as a script, so it may use nothing from outside. */
  solve(api: Api, repo: typeof REPO): Promise<unknown>;
  /** Asks Gitea over plain HTTP whether the job was done, and then undoes its writes. */
  check(answer: unknown, http: Http): Promise<void>;
}

export const REPO = { owner: 'acme', repo: 'app' };
const AT = '/repos/acme/app';
const ISSUES = 120;

const inRepo = ['owner', 'repo'];
const inIssue = [...inRepo, 'index'];
const listIssues = (args: string[], fields: string[]): Need => ({
  operation: 'issueListIssues',
  query: 'list issues in a repository',
  args: [...inRepo, 'state', ...args],
  fields,
  isPaged: true,
});

export const JOBS: Job[] = [
  {
    title: 'Say who is signed in',
    needs: [{ operation: 'userGetCurrent', query: 'get the current user', args: [], fields: ['login'] }],
    solve: async (api) => (await api.call('userGetCurrent')).login,
    check: async (answer, http) => assert.equal(answer, (await http.get('/user')).login),
  },
  {
    title: "Give one issue's title and state",
    needs: [{ operation: 'issueGetIssue', query: 'get an issue', args: inIssue, fields: ['title', 'state'] }],
    solve: async (api, repo) => {
      const { title, state } = await api.call('issueGetIssue', { ...repo, index: 7 });
      return [title, state];
    },
    async check(answer, http) {
      const { title, state } = await http.get(`${AT}/issues/7`);
      assert.deepEqual(answer, [title, state]);
    },
  },
  {
    title: 'Name the branches',
    needs: [{ operation: 'repoListBranches', query: 'list branches', args: inRepo, fields: ['name'] }],
    solve: async (api, repo) => (await api.call('repoListBranches', repo)).map(({ name }) => name),
    async check(answer, http) {
      const names = (await http.get(`${AT}/branches`)).map(({ name }) => name);
      assert.deepEqual(answer, names);
    },
  },
  {
    title: 'Read who said what in a discussion',
    needs: [
      {
        operation: 'issueGetComments',
        query: 'list comments on an issue',
        args: inIssue,
        fields: ['user', 'login', 'body'],
      },
    ],
    solve: async (api, repo) =>
      (await api.call('issueGetComments', { ...repo, index: 11 })).map(({ user, body }) => `${user.login}: ${body}`),
    async check(answer, http) {
      const said = (await http.get(`${AT}/issues/11/comments`)).map(({ user, body }) => `${user.login}: ${body}`);
      assert.deepEqual(answer, said);
    },
  },
  {
    title: 'Count the open bugs',
    needs: [listIssues(['labels'], [])],
    solve: async (api, repo) => (await api.all('issueListIssues', { ...repo, state: 'open', labels: 'bug' })).length,
    check: async (answer, http) => assert.equal(answer, (await readIssues(http, 'labels=bug')).length),
  },
  {
    title: 'Find the open issue with the most comments',
    needs: [listIssues([], ['number', 'comments'])],
    solve: async (api, repo) => {
      const issues = await api.all('issueListIssues', { ...repo, state: 'open' });
      return issues.sort((one, other) => other.comments - one.comments)[0].number;
    },
    async check(answer, http) {
      const most = Math.max(...(await readIssues(http)).map(({ comments }) => comments));
      assert.equal((await http.get(`${AT}/issues/${answer}`)).comments, most);
    },
  },
  {
    title: 'Count the open issues of each assignee',
    needs: [listIssues([], ['assignees', 'login'])],
    solve: async (api, repo) => {
      const counts = {};
      for (const { assignees } of await api.all('issueListIssues', { ...repo, state: 'open' })) {
        for (const { login } of assignees ?? []) counts[login] = (counts[login] ?? 0) + 1;
      }
      return counts;
    },
    async check(answer, http) {
      const count = async (name: string) => (await readIssues(http, `assigned_by=${name}`)).length;
      assert.deepEqual(answer, { alice: await count('alice'), bob: await count('bob') });
    },
  },
  {
    title: 'Open an issue, and give its number',
    needs: [
      {
        operation: 'issueCreateIssue',
        query: 'create an issue',
        args: inRepo,
        body: ['title', 'body'],
        fields: ['number'],
        writes: true,
      },
    ],
    solve: async (api, repo) =>
      (await api.call('issueCreateIssue', repo, { title: 'Export is slow', body: 'It takes a minute.' })).number,
    async check(answer, http) {
      const { title, body } = await http.get(`${AT}/issues/${answer}`);
      assert.deepEqual([title, body], ['Export is slow', 'It takes a minute.']);
      await http.send('DELETE', `${AT}/issues/${answer}`);
    },
  },
  {
    title: 'Comment on an issue and close it',
    needs: [
      { operation: 'issueCreateComment', query: 'comment on an issue', args: inIssue, body: ['body'], writes: true },
      { operation: 'issueEditIssue', query: 'close an issue', args: inIssue, body: ['state'], writes: true },
    ],
    solve: async (api, repo) => {
      await api.call('issueCreateComment', { ...repo, index: 9 }, { body: 'Fixed in 1.2.' });
      await api.call('issueEditIssue', { ...repo, index: 9 }, { state: 'closed' });
      return 'done';
    },
    async check(_, http) {
      const [comment, ...others] = await http.get(`${AT}/issues/9/comments`);
      const { state } = await http.get(`${AT}/issues/9`);
      assert.deepEqual([comment.body, others, state], ['Fixed in 1.2.', [], 'closed']);
      await http.send('DELETE', `${AT}/issues/comments/${comment.id}`);
      await http.send('PATCH', `${AT}/issues/9`, { state: 'open' });
    },
  },
  {
    title: 'Label as stale every open issue that is past its due date',
    needs: [
      listIssues([], ['number', 'due_date']),
      { operation: 'issueAddLabel', query: 'add a label to an issue', args: inIssue, body: ['labels'], writes: true },
    ],
    solve: async (api, repo) => {
      const issues = await api.all('issueListIssues', { ...repo, state: 'open' });
      const stale = issues.filter(({ due_date }) => due_date && Date.parse(due_date) < Date.now());
      for (const { number } of stale)
        await api.call('issueAddLabel', { ...repo, index: number }, { labels: ['stale'] });
      return stale.length;
    },
    async check(answer, http) {
      const labelled = await readIssues(http, 'labels=stale');
      const numbers = labelled.map(({ number }) => number).sort((one, other) => one - other);
      assert.deepEqual([answer, numbers], [10, [1, 13, 25, 37, 49, 61, 73, 85, 97, 109]]);
      for (const { number, labels } of labelled) {
        await http.send('DELETE', `${AT}/issues/${number}/labels/${labels.find(({ name }) => name === 'stale').id}`);
      }
    },
  },
];

async function readIssues(http: Http, query = '', page = 1) {
  const rows = await http.get(`${AT}/issues?state=open&limit=50&page=${page}&${query}`);
  return rows.length === 0 ? rows : [...rows, ...(await readIssues(http, query, page + 1))];
}

/** Of 120 issues, 100 are open. 40 of those are bugs, and 10 are past their due date. */
export async function seedRepository(http: Http) {
  await http.post('/orgs', { username: REPO.owner });
  await http.post(`/orgs/${REPO.owner}/repos`, { name: REPO.repo, auto_init: true, default_branch: 'main' });
  await http.send('PUT', `${AT}/collaborators/bob`, { permission: 'write' });
  for (const name of ['release-1.1', 'fix-export']) await http.post(`${AT}/branches`, { new_branch_name: name });
  const addLabel = async (name: string) => (await http.post(`${AT}/labels`, { name, color: '#cc3333' })).id;
  const [bug, feature] = [await addLabel('bug'), await addLabel('feature'), await addLabel('stale')];

  for (let number = 1; number <= ISSUES; number++) {
    await http.post(`${AT}/issues`, {
      title: `Report ${number} shows the wrong total`,
      body: `Open report ${number}, choose last month and press Export. The total differs from the one on the screen.`,
      labels: [number % 2 === 0 ? bug : feature],
      assignees: [[], ['alice'], [], ['bob'], []][number % 5],
      due_date: { 1: '2020-01-31T00:00:00Z', 2: '2099-01-31T00:00:00Z' }[number % 12],
      closed: number % 6 === 0,
    });
  }
  for (const [number, count] of Object.entries({ 11: 6, 40: 2, 83: 8 })) {
    for (let turn = 1; turn <= count; turn++) {
      const body = `I tried build ${turn}, and the total is still off by one row.`;
      await http.send('POST', `${AT}/issues/${number}/comments`, { body }, { sudo: turn % 2 ? 'bob' : 'alice' });
    }
  }
}
