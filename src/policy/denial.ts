import { CallError } from '../common/errors.js';

/** The policy's no, with the flag or the line of the policy file behind it. */
export class Denial extends CallError {
  constructor(
    code: CallError['code'],
    message: string,
    readonly rule: string,
  ) {
    super(code, message);
  }
}
