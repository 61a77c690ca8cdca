import { expect, it } from 'vitest';
import { app, as, serveForge } from './forge.js';

const ASKED = 'APPROVAL_REQUIRED';
const BLOCKED = 'WRITE_BLOCKED';

it.each([
  ['ask', 'pay', 'args.amount > 100', { amount: 100 }, 'ok'],
  ['ask', 'pay', 'args.amount > 100', { amount: '100.5' }, ASKED],
  ['ask', 'pay', 'args.amount > 100', {}, ASKED],
  ['ask', 'pay', 'has(args.amount) && args.amount == 5', {}, 'ok'],
  ['deny', 'createIssue', 'args.priority in [1, 2]', { ...app, priority: '2' }, BLOCKED],
  ['deny', 'createIssue', 'args.repo == "app"', { ...app, repo: 'App' }, BLOCKED],
  ['deny', 'createIssue', 'args.repo != "App"', { ...app, repo: 'App' }, 'ok'],
  ['deny', 'createIssue', 'method == "POST" && path == "/repos/a b/app/issues"', { ...app, owner: 'a b' }, BLOCKED],
  ['deny', 'createIssue', 'tool != "createIssue" || effect != "write" || caller.id != "local"', app, 'ok'],
  ['deny', 'mail', 'args.message.to == "bob"', { message: { to: 'alice' } }, 'ok'],
  ['deny', 'mail', 'args.message.to == "bob"', { message: { to: 'alice', To: 'bob' } }, BLOCKED],
  ['deny', 'mail', 'has(args.message.to)', { message: { TO: 'bob' } }, BLOCKED],
  ['deny', 'payMany', 'args.body.exists(item, item.amount > 5)', { body: [{ amount: 1 }, { amount: 6 }] }, BLOCKED],
  ['allow', 'deleteRepo', 'args.repo.startsWith("tmp-")', { ...app, repo: 'tmp-1' }, 'ok'],
  ['allow', 'deleteRepo', 'args.repo.startsWith("tmp-")', app, ASKED],
  ['allow', 'deleteRepo', 'args.repo != "app"', { ...app, repo: 'APP' }, ASKED],
  ['allow', 'deleteRepo', 'caller.claims.admin', app, ASKED],
])('%s %s when %s, and %j is %s', async (decision, tools, when, args, outcome) => {
  const { run, sent } = serveForge({ rules: [{ decision, tools, when }] });
  expect([await run(tools, args), sent.length]).toEqual([outcome, outcome === 'ok' ? 1 : 0]);
});

it.each([
  ['args.amuont > 1', /reads "amuont".*Did you mean "amount"/],
  ['has(args.amuont)', /reads "amuont"/],
  ['args.amount == "1"', /is not valid/],
  ['args.to.matches("a+")', /matches\(\).*startsWith/],
  ['args.to', /must give true or false/],
  ['args.to ==', /is not CEL/],
  ['caller.name == "a"', /is not valid/],
  ['method == "post"', /compares method with "post", which it never is. Write "POST"/],
  ['"writes" != effect', /compares effect with "writes".*Did you mean "write"/],
  ['tool in ["pay", "payy"]', /compares tool with "payy"/],
  ['path.startsWith("/v1/pay")', /path leaves out the base URL. Write "\/pay"/],
  ['path == "/V1/pay"', /Write "\/pay"/],
  ['!(path in ["/mail", "v1/pay"])', /Write "\/pay"/],
  ['path.contains("/v1/pay")', /Write "\/pay"/],
  ['path.startsWith("/v1")', /Write "\/"/],
  ['path.startsWith("http://127.0.0.1:1/v1/pay")', /Write "\/pay"/],
  ['path.startsWith("pay")', /path starts with a slash. Write "\/pay"/],
  ['method.startsWith("po")', /method.startsWith\("po"\), which never holds/],
  ['tool.contains("Payy")', /tool.contains\("Payy"\), which never holds/],
  ['args.amount * 2 > 100', /write 2.0 for 2/],
])('stops start-up at the condition %s', (when, problem) => {
  expect(() => serveForge({ rules: [{ decision: 'deny', tools: 'pay', when }] })).toThrow(problem);
});

it('takes a path that only resembles the base path', async () => {
  const when =
    'tool.endsWith("Many") || method.contains("OS") || path.contains("/v1/") || path.startsWith("/v10") || path == "" || path.endsWith("app")';
  const { run, sent } = serveForge({ rules: [{ decision: 'deny', tools: 'getRepo', when }] });
  expect([await run('getRepo', { owner: 'v1', repo: 'b' }), sent]).toEqual([BLOCKED, []]);
  expect(await run('getRepo', { owner: 'a', repo: 'b' })).toBe('ok');
});

it('names the argument that a condition needs and a call lacks', async () => {
  const serve = (when) => serveForge({ rules: [{ decision: 'deny', effect: 'read', when }] });
  const explain = ({ services }) => services.policy.explain(services.registry.find('search')).dependsOn[0];
  const [bare, guarded] = [serve('args.repo == "app"'), serve('has(args.repo) && args.repo == "app"')];
  expect(await bare.say('search')).toMatch(/^WRITE_BLOCKED: .*reads "repo", which this call does not give/);
  expect(await bare.say('getRepo', app)).not.toContain('does not give');
  expect([explain(bare), explain(guarded)].map((line) => line.includes('for want of "repo"'))).toEqual([true, false]);
  expect([bare.sent, await guarded.run('search')]).toEqual([[], 'ok']);
});

it('blocks a tool outright for a caller who could never use it', async () => {
  const { run, sent, services } = serveForge({
    rules: [{ decision: 'deny', tags: 'admin', when: '!("admin" in caller.scopes)' }],
  });
  const [bob, root] = [as('bob'), as('root', { scopes: ['admin'] })];
  const tool = services.registry.find('promoteUser');
  expect([bob, root].map(({ caller }) => services.policy.findBlock(tool, caller))).toEqual([
    'option rules.0',
    undefined,
  ]);
  expect([await run('promoteUser', { name: 'a' }, bob), sent]).toEqual([BLOCKED, []]);
  expect(await run('promoteUser', { name: 'a' }, root)).toBe('ok');
});

it('selects by tag, in rules and in the choice of tools', () => {
  expect(serveForge({ tools: ['tag:repos', 'tag:issue tracker', '!deleteRepo'] }).names).toEqual([
    'getRepo',
    'editRepo',
    'listIssues',
  ]);
  const { names } = serveForge({ rules: [{ decision: 'deny', tags: 'repo*', effect: 'write' }] });
  expect(['getRepo', 'editRepo', 'createIssue'].map((name) => names.includes(name))).toEqual([true, false, true]);
  expect(() => serveForge({ rules: [{ decision: 'deny', tags: 'admn' }] })).toThrow(
    /no tool has the tag "admn". Did you mean "admin"/,
  );
  expect(() => serveForge({ tools: ['admin'] })).toThrow(/write tag:admin/);
});
