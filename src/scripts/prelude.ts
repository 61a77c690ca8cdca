/**
 * Runs inside QuickJS before a script, and gives it `tools` and `console`. It is no guard: a script may redefine any of
 * this, so the host believes nothing but that it is handed text.
 */
export const PRELUDE = `(function (send, log, finish) {
  const waiting = new Map();
  let lastId = 0;
  let lastWalk = 0;

  // JSON would make {} of a promise, and null of NaN or an invalid date. Sent upstream, either could erase a field.
  const toJson = (value, isSent) => JSON.stringify(value, function (key, part) {
    if (typeof part === 'object' ? part === null && this[key] !== null : typeof part === 'number' && !isFinite(part)) {
      if (isSent) throw new TypeError('"' + key + '" is ' + this[key] + '. Nothing was sent.');
      return String(this[key]);
    }
    if (typeof part !== 'object') return typeof part === 'bigint' ? String(part) : part;
    if (part instanceof Promise) throw new TypeError('A promise stands in place of a value. Use await, or Promise.all for a list.');
    return part instanceof Map ? Object.fromEntries(part)
      : part instanceof Set || part instanceof Iterator ? [...part]
      : part instanceof Error ? String(part)
      : part;
  });

  // The error is made at the call, so that its stack holds the script's line.
  const call = (tool, args, walk, error) => new Promise((resolve, reject) => {
    let json;
    try {
      json = toJson(args ?? {}, true);
    } catch ({ name, message }) {
      throw Object.assign(error, { name, message });
    }
    waiting.set(++lastId, { resolve, reject, error });
    send(lastId, tool, json, walk);
  });

  async function all(tool, args, error) {
    const rows = [];
    const walk = ++lastWalk;
    for (let next = args ?? {}; next; ) {
      const page = await call(tool, next, walk, error);
      for (const row of page.rows) rows.push(row);
      next = page.next;
    }
    return rows;
  }

  const isName = (key) => typeof key === 'string' && key !== 'then' && key !== 'toJSON';
  const toFunction = (tool) => new Proxy(
    Object.assign((args) => call(tool, args, 0, new Error()), { all: (args) => all(tool, args, new Error()) }),
    {
      get(own, key) {
        if (key in own || !isName(key)) return own[key];
        throw new TypeError('There is no tools.' + tool + '.' + key + '. Tools are not grouped: call one by its whole name, as tools.NAME(args) or tools.NAME.all(args).');
      },
    },
  );

  globalThis.tools = new Proxy({}, {
    get: (_, tool) => isName(tool) ? toFunction(tool) : undefined,
    ownKeys() {
      throw new TypeError('A script cannot list the tools. Find their names before you write it.');
    },
  });
  const show = (value) => typeof value === 'object' && !(value instanceof Error) ? toJson(value) : String(value);
  const print = (...values) => log(values.map(show).join(' '));
  globalThis.console = { log: print, info: print, warn: print, error: print, debug: print, dir: print, table: print };

  const fail = (error) => finish(false, show(error), String(error?.stack));
  return {
    fail,
    start(script) {
      script().then((value) => finish(true, toJson(value) ?? '')).catch(fail);
    },
    answer(id, json, code, message) {
      const { resolve, reject, error } = waiting.get(id);
      waiting.delete(id);
      if (code) reject(Object.assign(error, { name: code, code, message }));
      else resolve(JSON.parse(json));
    },
  };
})`;
