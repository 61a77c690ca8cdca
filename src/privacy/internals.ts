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
  String.raw`^(?:\w[\w-]*|\[[\da-f]*|${PRIVATE_ADDRESS}|.*\.(?:internal|local|localhost|localdomain|lan|svc|corp|intranet))$`,
  'i',
);
const URL_IN_TEXT = /\b[a-z][a-z\d+]{1,15}:\\?\/\\?\/[^\s"'<>)]*/gi;
/** With no scheme to go by, a host counts only by its address, its suffix, or a port that is unmistakably one. */
const BARE_HOSTS = [
  String.raw`${PRIVATE_ADDRESS}|localhost(?=:\d)`,
  String.raw`[a-z][\w.-]{0,200}\.(?:internal|localdomain|svc|cluster\.local|(?:local|lan|corp)(?=:\d))`,
  String.raw`[a-z][\w-]{0,60}(?=:\d{2,5}/)|[a-z]\w{0,30}-[\w-]{1,60}(?=:\d{4,5}\b)`,
];
const BARE_ADDRESS = new RegExp(
  String.raw`(?<![\w./-])(?:${BARE_HOSTS.join('|')})(?![\w-]|\.\w)(?::\d{1,5})?(?:/[^\s"'<>)]*)?`,
  'gi',
);
const SOURCE_FILE =
  /(?<![^\s("'])(?:\/|[A-Z]:\\)[\w@./\\-]{1,300}\.(?:php|[cm]?[jt]s|py|rb|go|java|cs|rs)(?:(?::\d{1,7}){1,2}|\(\d{1,7}\)| on line \d{1,7})/g;
/** Their "host" is a content hash, which means the same to everyone. */
const HOSTLESS = /^(?:ipfs|ipns|ar):/i;
const INTERNAL = '[internal address]';

export function withoutInternals(message: string): string {
  return STACK_FRAMES.reduce((text, frame) => text.replace(frame, ''), message)
    .replace(URL_IN_TEXT, (url) => (isInternal(url) ? INTERNAL + (/[.,;:]$/.exec(url)?.[0] ?? '') : url))
    .replace(BARE_ADDRESS, INTERNAL)
    .replace(SOURCE_FILE, '[source file]')
    .replace(/\n{2,}/g, '\n')
    .trim();
}

function isInternal(url: string): boolean {
  if (HOSTLESS.test(url)) return false;
  const authority = url.replaceAll('\\', '').split(/[/?#]/, 3)[2] ?? '';
  const host = authority.slice(authority.lastIndexOf('@') + 1).replace(/[.,;]?(?::.*)?$/, '');
  return INTERNAL_HOST.test(host);
}
