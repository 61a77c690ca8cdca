#!/usr/bin/env node
/** The launcher. It is bundled apart, so that the rest is compiled once Node's cache of compiled code is on. */
import { join } from 'node:path';
import { userFolders } from '../common/user-folders.js';

// From Node 22 on. Node's own choice is the temporary folder, where another user could plant code.
const loader = process.getBuiltinModule('node:module');
if ('enableCompileCache' in loader && typeof loader.enableCompileCache === 'function') {
  loader.enableCompileCache(join(userFolders().cache, 'code'));
}

const { runCli } = await import('./run.js');
void runCli(process.argv.slice(2));
