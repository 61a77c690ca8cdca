/** What an error tells of the machines behind an API, which is of no use to the model. */

const STACK_FRAMES = [
  // JavaScript, Java and .NET, also where the lines were joined or escaped.
  /(?:\n|\\n)(?:[ \t]{1,16}|\\t)at (?=[^\n]{0,400}(?::\d|:line \d|\)))[^\n"]*/g,
  / at (?:(?:async|new) )?(?:[\w$.<>]{1,200} \([^\s()]{1,400}:\d{1,7}(?::\d{1,7})?\)|(?:file:|node:|\/)[^\s()]{1,400}:\d{1,7}:\d{1,7})/g,
  // Python.
  /Traceback \(most recent call last\):|^ {1,8}File "[^\n]*(?:\n {4}[^\n]*){0,3}/gm,
  // PHP, Ruby and Go.
  /^(?:Stack trace:|#\d{1,4} (?:\/|[A-Z]:\\|\{main\}|\[internal)|[ \t]{0,16}(?:from )?\S{1,400}\.(?:rb:\d{1,7}:in |go:\d)|goroutine \d)[^\n]*/gm,
];

const PRIVATE_ADDRESS = String.raw`(?:(?:10|127)\.\d{1,3}|192\.168|169\.254|172\.(?:1[6-9]|2\d|3[01]))\.\d{1,3}\.\d{1,3}`;
const INTERNAL_HOST = new RegExp(
  String.raw`^(?:[^.]*|${PRIVATE_ADDRESS}|.*\.(?:internal|local|localhost|localdomain|lan|svc|corp|intranet))$`,
  'i',
);
const URL_IN_TEXT = /\b[a-z][a-z\d+]{1,15}:\\?\/\\?\/[^\s"'<>)]*/gi;
const SOCKET = new RegExp(String.raw`\b${PRIVATE_ADDRESS}:\d{1,5}`, 'g');
/** Their "host" is a content hash, or a name that means the same to everyone. */
const HOSTLESS = /^(?:ipfs|ipns|ar):|^[^/]*\/\/$/i;
const INTERNAL = '[internal address]';

export function withoutInternals(message: string): string {
  return STACK_FRAMES.reduce((text, frame) => text.replace(frame, ''), message)
    .replace(URL_IN_TEXT, (url) => (isInternal(url) ? INTERNAL + (/[.,;:]$/.exec(url)?.[0] ?? '') : url))
    .replace(SOCKET, INTERNAL)
    .replace(/\n{2,}/g, '\n')
    .trim();
}

function isInternal(url: string): boolean {
  if (HOSTLESS.test(url)) return false;
  const authority = url.replaceAll('\\', '').split(/[/?#]/, 3)[2] ?? '';
  const host = authority.slice(authority.lastIndexOf('@') + 1).replace(/[.,;]?(?::.*)?$/, '');
  return INTERNAL_HOST.test(host);
}
