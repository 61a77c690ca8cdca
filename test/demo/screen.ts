import { styleText } from 'node:util';

const WIDTH = 96;

function print(style: Parameters<typeof styleText>[0], indent: string, text: string) {
  const lines = shortened(text).match(new RegExp(`\\S.{0,${WIDTH - indent.length - 1}}(?=\\s|$)`, 'g')) ?? [];
  for (const line of lines)
    console.log(indent + (process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, line) : line));
}

const shortened = (text: string) => text.replace(/\b(0x[\da-f]{4})[\da-f]{32,}([\da-f]{4})\b/gi, '$1…$2');

let chapters = 0;

export const show = {
  title: (text: string) => print('bold', '', text),
  chapter(text: string) {
    console.log();
    print('bold', '', `${++chapters}. ${text}`);
  },
  call: (tool: string, gist: string) => print('cyan', '   ', `→ ${tool} ${gist}`.trim()),
  answer: (text: string) => print('green', '     ', text),
  refusal: (text: string) => print('red', '     ', text),
  question: (text: string) => print('yellow', '     │ ', `${text}\nApprove? yes`),
};
