import { userInfo } from 'node:os';

/** A container may run as a user who has no name. */
export function readUserName(): string {
  try {
    return userInfo().username;
  } catch {
    return String(process.getuid?.());
  }
}
