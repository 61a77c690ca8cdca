# Serves Cerase's task board to its gateway on port 3000. Give other arguments to serve something else.
FROM node:24-slim AS build
WORKDIR /app
COPY . .
RUN npm ci --ignore-scripts && npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24-slim
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
ENV HOST=0.0.0.0 PORT=3000
# The user "node", by number, so that an orchestrator can tell that it is not root.
USER 1000:1000
EXPOSE 3000
HEALTHCHECK --interval=30s --timeout=10s --start-period=10s CMD ["node", "--input-type=module", "--eval", "\
  import { Client } from '@modelcontextprotocol/sdk/client/index.js'; \
  import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'; \
  const { PORT, SPECGATE_TOKEN, LAX_MCP_TOKEN } = process.env; \
  const requestInit = { headers: { authorization: `Bearer ${SPECGATE_TOKEN || LAX_MCP_TOKEN}` } }; \
  const client = new Client({ name: 'health-check', version: '1' }); \
  await client.connect(new StreamableHTTPClientTransport(new URL(`http://127.0.0.1:${PORT}/mcp`), { requestInit })); \
  process.exit((await client.listTools()).tools.length > 0 ? 0 : 1);"]
ENTRYPOINT ["node", "dist/cli.js"]
CMD ["serve", "cerase", "--http", "--behind-gateway"]
