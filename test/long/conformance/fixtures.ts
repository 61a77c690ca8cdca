/** The tools and prompts that the scenarios call by name, as an overlay, so that they take the pipeline. */
import { setTimeout as sleep } from 'node:timers/promises';
import { CallError, defineOverlay, defineTool } from '../../../src/index.js';
import { Media } from '../../../src/results/media.js';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';

const tool = (description: string, run: Parameters<typeof defineTool>[0]['run']) =>
  defineTool({ effect: 'read', description, arguments: {}, run });

export const fixtures = defineOverlay({
  name: 'conformance',
  tools: {
    test_simple_text: tool('Gives text.', async () => ({ text: 'Some text.' })),
    test_image_content: tool('Gives an image.', async () => new Media(Buffer.from(PIXEL, 'base64'), 'image/png')),
    test_error_handling: tool('Fails.', () => Promise.reject(new CallError('UPSTREAM_ERROR', 'It always fails.'))),
    test_tool_with_progress: tool('Reports three steps.', async (_, context) => {
      for (const step of ['Starting', 'Working', 'Finishing']) await sleep(50, context.progress(step));
      return { done: true };
    }),
  },
  prompts: {
    test_simple_prompt: { description: 'Takes nothing.', requires: [], text: () => 'A prompt.' },
    test_prompt_with_arguments: {
      description: 'Takes two arguments.',
      requires: [],
      arguments: { arg1: { description: 'One', required: true }, arg2: { description: 'Another', required: true } },
      text: ({ arg1, arg2 }) => `A prompt with ${arg1} and ${arg2}.`,
    },
  },
});
