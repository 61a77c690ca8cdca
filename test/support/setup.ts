import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll } from 'vitest';

fc.configureGlobal({ seed: 20270102 });

// No test may meet the developer's own wallet, ledger, proxy or settings.
for (const name of Object.keys(process.env)) {
  if (/^(SPECGATE|LAX|TASKMARKET|CERASE|XDG)_|^(PORT|HOST)$|_PROXY$/i.test(name)) delete process.env[name];
}
const home = mkdtempSync(join(tmpdir(), 'specgate-test-'));
Object.assign(process.env, { HOME: home, USERPROFILE: home, APPDATA: home, LOCALAPPDATA: home });
// Nor their browser. A test of the console names an opener of its own.
process.env.BROWSER = 'none';

afterAll(() => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
