/** Each server in its leanest set-up, with no write waiting for approval, and how an agent uses it. */
import { readFileSync } from 'node:fs';
import { createPlainHttp } from '../../../real/support/plain-http.js';
import { specgate, startExecutor } from '../contenders.js';
import { overStdio } from '../sessions.js';
import { program, type Workshop } from '../workshop.js';
import { type Ask, FEW_MATCHES, type Operation, PAGE_SIZE, type Server } from './agent.js';

export interface Upstream {
  readonly baseUrl: string;
  readonly authorization: string;
  /** Gitea's own Swagger 2.0. */
  readonly specUrl: string;
  /** The same as a file of OpenAPI 3, for the peers. */
  readonly converted: string;
}

const listEntries = (rows: unknown[]) => rows.map((row) => JSON.stringify(row));

export const SERVERS: Record<string, (workshop: Workshop, gitea: Upstream) => Promise<Omit<Server, 'name'>>> = {
  async specgate({ start }, { specUrl, authorization }) {
    const { command } = specgate('--spec', specUrl, '--allow-writes', '--header', `Authorization: ${authorization}`);
    const session = await overStdio(start(command()));
    return {
      session,
      // With no limit it gives five matches at most.
      search: async (ask, query, count) =>
        listEntries(
          JSON.parse(await ask('search_operations', { query, limit: count > FEW_MATCHES ? count : undefined }))
            .operations,
        ),
      describe: (ask, { operation }) => [() => ask('describe_operation', { operation })],
      async call(ask, { operation, writes }, args, body) {
        const tool = writes ? 'call_write_operation' : 'call_read_operation';
        const result = JSON.parse(await ask(tool, { operation, arguments: { ...args, ...body } }));
        return result.items ?? result;
      },
      async runScript(ask, code, operations) {
        const tool = operations.some(({ writes }) => writes) ? 'run_write_script' : 'run_read_script';
        const api = `const api = {
          call: (name, args, body) => tools[name]({ ...args, ...body }),
          all: (name, args) => tools[name].all({ ...args, limit: ${PAGE_SIZE} }),
        };`;
        return JSON.parse(await ask(tool, { code: `${api} return ${code}` })).result;
      },
    };
  },

  /** In its default mode. Its dynamic mode sends a path's `{owner}` unfilled, so it can do only the first job. */
  async '@ivotoby'({ start, peer }, { baseUrl, converted, authorization }) {
    const flags = ['--api-base-url', baseUrl, '--openapi-spec', converted, '--verbose', 'false'];
    const main = peer('@ivotoby/openapi-mcp-server/bin/mcp-server.js');
    const session = await overStdio(
      start([process.execPath, main, ...flags, '--headers', `Authorization:${authorization}`]),
    );
    // It abbreviates the names.
    const findTool = ({ summary }: Operation) => session.definitions.find(({ description }) => description === summary);
    return {
      session,
      findListed: (operation) => JSON.stringify(findTool(operation)),
      describe: () => [],
      call: async (ask, operation, args, body) => JSON.parse(await ask(findTool(operation).name, { ...args, ...body })),
    };
  },

  async fastmcp({ start, python }, { baseUrl, converted, authorization }) {
    return {
      session: await overStdio(start([python, program('fastmcp_search.py'), converted, baseUrl, authorization])),
      search: async (ask, query) => (await ask('search_tools', { query })).split(/^### /m),
      describe: () => [],
      async call(ask, { operation }, args, body) {
        const result = JSON.parse(await ask('call_tool', { name: operation, arguments: { ...args, ...body } }));
        return result.result ?? result;
      },
    };
  },

  /** Its discovery is scripted too, so the agent has it return only what is needed, as text with no indentation. */
  async executor(workshop, gitea) {
    const session = await startExecutor(workshop);
    await connectExecutor(gitea);
    const paths = new Map<string, string>();
    const execute = (ask: Ask, code: string) => ask('execute', { code });
    const defineApi = (operations: Operation[]) => `
      const paths = ${JSON.stringify(Object.fromEntries(operations.map(({ operation }) => [operation, paths.get(operation)])))};
      const api = {
        async call(name, args, body) {
          const result = await tools[paths[name]]({ ...args, ...(body && { body }) });
          if (!result.ok) throw new Error(result.error.message);
          return result.data;
        },
        async all(name, args, page = 1) {
          const rows = await api.call(name, { ...args, page, limit: ${PAGE_SIZE} });
          return rows.length < ${PAGE_SIZE} ? rows : [...rows, ...(await api.all(name, args, page + 1))];
        },
      };`;
    const runScript: Server['runScript'] = async (ask, code, operations) =>
      JSON.parse(await execute(ask, `${defineApi(operations)} return JSON.stringify(await ${code})`));
    return {
      session,
      async search(ask, query, limit) {
        const found = `(await tools.search(${JSON.stringify({ query, limit })})).items`;
        const text = await execute(ask, `return ${found}.map((one) => one.path + ' ' + one.description).join('\\n')`);
        return text.split('\n');
      },
      describe(ask, { operation, args }, match) {
        const [path] = match.split(' ');
        paths.set(operation, path);
        const show = (types: string) => () =>
          execute(
            ask,
            `const { inputTypeScript: input, outputTypeScript: output, typeScriptDefinitions: types = {} } =
              await tools.describe.tool({ path: '${path}' });
            const named = (text) => [...new Set(text.match(/\\w+/g))].filter((name) => types[name] && !/^Tool/.test(name));
            const define = (text) => named(text).map((name) => name + ' = ' + types[name]);
            return [${types}].join('\\n')`,
          );
        const nested = '...define(named(output).map((name) => types[name]).join())';
        return [
          ...(args.length > 0 ? [show('input, ...define(input)')] : []),
          show('output, ...define(output)'),
          show(nested),
        ];
      },
      call: (ask, operation, args, body) =>
        runScript(ask, `api.call(...${JSON.stringify([operation.operation, args, body])})`, [operation]),
      runScript,
    };
  },
};

/** What its operator does in its web page, which `executor mcp` serves on this port. */
async function connectExecutor({ converted, baseUrl, authorization }: Upstream) {
  const { post } = createPlainHttp({ baseUrl: 'http://127.0.0.1:4788/api', headers: {} });
  const spec = { kind: 'blob', value: readFileSync(converted, 'utf8') };
  await post('/openapi/specs', {
    spec,
    slug: 'gitea',
    baseUrl,
    headers: { authorization },
    authenticationTemplate: [],
  });
  await post('/connections', { owner: 'org', name: 'main', integration: 'gitea', template: 'none', values: {} });
  await post('/policies', { owner: 'org', pattern: 'gitea.*', action: 'approve' });
}
