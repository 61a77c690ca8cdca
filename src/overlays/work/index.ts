/** What spans the work platforms: one search over both markets, and prompts for the two usual workflows. */
import { defineOverlay } from '../../tools/index.js';
import { findWork } from './find-work.js';
import { prompts } from './prompts.js';

export const work = defineOverlay({ name: 'work', tools: { find_work: findWork }, prompts });
