#!/usr/bin/env node
/** The launcher. It is bundled apart from the rest, which it loads through the code cache. */
import { join } from 'node:path';
import { runBundle } from './code-cache.js';

const { runCli } = runBundle<typeof import('./run.js')>(join(import.meta.dirname, 'executable.js'));
void runCli(process.argv.slice(2));
