/** How `createLaxMcpServer` shows a success: exactly as the registry said it, with our remarks in a second block. */
import { decodeText, findBodyType } from '../http/response.js';
import { asObject, OUR_KEY, withRemarks } from '../results/envelope.js';
import type { Renderer } from './tool-server.js';

export const VERBATIM: Renderer = {
  masksResults: false,
  listViewArguments: () => ({}),
  render({ data, notices, nextPage, tool, response }) {
    const whole = asObject(data);
    const hasMore = tool.definition.result?.list && (nextPage !== undefined || whole.hasMore === true);
    const structuredContent = withRemarks(whole, { notices, hasMore, nextPage });
    const text = response && decodeText(response.bytes, findBodyType(response).charset);
    const blocks = [text?.trim() ? text : JSON.stringify(data)];
    if (OUR_KEY in structuredContent) blocks.push(JSON.stringify(structuredContent[OUR_KEY]));
    return { content: blocks.map((text) => ({ type: 'text', text })), structuredContent };
  },
};
