import { generateCommand } from './command.js';

process.exitCode = await generateCommand(process.argv.slice(2));
