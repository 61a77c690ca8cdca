/**
 * Bounds the bytes of unfinished answers in the whole process. While the shared room lasts, all answers arrive at once.
 * After that, a few at a time get a turn to finish, and the others wait, unread, on their sockets.
 */
import pLimit from 'p-limit';

const SHARED_BYTES = 32 * 1024 * 1024;
const TURNS = 3;
/** An answer of this size never waits, so that ordinary calls pass the large ones. */
export const SMALL_BYTES = 128 * 1024;

let sharedBytes = 0;
let freeTurns = TURNS;
const waiting = { urgent: new Set<PooledBuffer>(), other: new Set<PooledBuffer>() };

export class PooledBuffer {
  size = 0;
  #chunks: Uint8Array[] = [];
  /** How much of it lies in the shared room. */
  #shared = 0;
  #hasTurn = false;
  #onTurn?: () => void;
  readonly #queue: Set<PooledBuffer>;

  /** An urgent answer passes the others in the queue. */
  constructor(isUrgent: boolean) {
    this.#queue = isUrgent ? waiting.urgent : waiting.other;
  }

  /** Keeps the chunk, and says whether there is room for another. If not, wait with `whenRoom`. */
  add(chunk: Uint8Array): boolean {
    this.#chunks.push(chunk);
    this.size += chunk.length;
    if (this.#hasTurn || this.size <= SMALL_BYTES) return true;
    this.#shared += chunk.length;
    sharedBytes += chunk.length;
    return sharedBytes <= SHARED_BYTES || this.takeTurn();
  }

  /** Takes room for an answer of any allowed size, if there is some. If not, wait with `whenRoom`. */
  takeTurn(): boolean {
    if (this.#hasTurn) return true;
    if (freeTurns <= 0) return false;
    freeTurns--;
    this.#hasTurn = true;
    return true;
  }

  whenRoom(resume: () => void): void {
    this.#onTurn = resume;
    this.#queue.add(this);
  }

  /** Hands over the bytes. Their room stays taken until `release`. */
  take(): Buffer {
    this.#queue.delete(this);
    return Buffer.concat(this.#chunks.splice(0), this.size);
  }

  release(): void {
    this.#chunks = [];
    this.#queue.delete(this);
    sharedBytes -= this.#shared;
    this.#shared = 0;
    if (!this.#hasTurn) return;
    this.#hasTurn = false;
    passTurn();
  }

  startTurn(): void {
    this.#queue.delete(this);
    this.#hasTurn = true;
    // This may run inside the HTTP parser of another socket, which cannot be entered twice.
    setImmediate(() => this.#onTurn?.());
  }
}

const oneAtATime = pLimit(1);

/** Runs slow work on a whole answer. Its bytes count meanwhile, so that answers arrive no faster than they are read. */
export async function whileHolding<Result>(size: number, work: () => Promise<Result>): Promise<Result> {
  sharedBytes += size;
  freeTurns--;
  try {
    return await oneAtATime(work);
  } finally {
    sharedBytes -= size;
    passTurn();
  }
}

function passTurn(): void {
  const [next] = waiting.urgent.size > 0 ? waiting.urgent : waiting.other;
  if (next && freeTurns >= 0) next.startTurn();
  else freeTurns++;
}
