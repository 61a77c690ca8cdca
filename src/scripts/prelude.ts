/**
 * Runs inside QuickJS before a script, and gives it `tools` and `console`. It is no guard: a script may redefine any of
 * this, so the host believes nothing but that it is handed text.
 */
export const PRELUDE = `(function (send, log, finish) {
  const waiting = new Map();
  let lastId = 0;
  const toJson = (value) => JSON.stringify(value, (_, part) =>
    part instanceof Map ? Object.fromEntries(part)
    : part instanceof Set ? [...part]
    : typeof part === 'bigint' || part instanceof Error ? String(part)
    : part);

  // The error is made at the call, so that its stack holds the script's line.
  const call = (tool, args, isPaging, error) => new Promise((resolve, reject) => {
    const json = toJson(args ?? {});
    waiting.set(++lastId, { resolve, reject, error });
    send(lastId, tool, json, isPaging);
  });

  async function all(tool, args, error) {
    const rows = [];
    for (let next = args ?? {}; next; ) {
      const page = await call(tool, next, true, error);
      for (const row of page.rows) rows.push(row);
      next = page.next;
    }
    return rows;
  }

  globalThis.tools = new Proxy({}, {
    get: (_, tool) => typeof tool !== 'string' || tool === 'then' || tool === 'toJSON' ? undefined
      : Object.assign((args) => call(tool, args, false, new Error()), { all: (args) => all(tool, args, new Error()) }),
  });
  const print = (...values) => log(values.map((value) => typeof value === 'string' ? value : String(toJson(value))).join(' '));
  globalThis.console = { log: print, info: print, warn: print, error: print, debug: print };

  return {
    start(script) {
      script().then(toJson).then(
        (json) => finish(true, json ?? ''),
        (error) => finish(false, error instanceof Error ? String(error) : String(toJson(error)), String(error?.stack)),
      );
    },
    answer(id, json, code, message) {
      const { resolve, reject, error } = waiting.get(id);
      waiting.delete(id);
      if (code) reject(Object.assign(error, { name: code, code, message }));
      else resolve(JSON.parse(json));
    },
  };
})`;
