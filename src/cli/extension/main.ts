/** The launcher of the Claude Desktop extension. */
import { join } from 'node:path';
import { runBundle } from '../code-cache.js';
import { readForm } from './form.js';

const { argv, env } = readForm(process.env);
Object.assign(process.env, env);
const { runCli } = runBundle<typeof import('../run.js')>(join(import.meta.dirname, 'executable.js'));
void runCli(argv);
