/** A time limit whose clock can be stopped. */
export class Countdown {
  #timer?: NodeJS.Timeout;
  #startedAt = 0;

  constructor(
    private remainingMs: number,
    private readonly onEnd: () => void,
  ) {}

  /** Stops the clock, with this much time left. */
  reset(remainingMs: number): void {
    this.setRunning(false);
    this.remainingMs = remainingMs;
  }

  setRunning(isRunning: boolean): void {
    if (isRunning === (this.#timer !== undefined)) return;
    if (isRunning) this.#startedAt = performance.now();
    else this.remainingMs -= performance.now() - this.#startedAt;
    clearTimeout(this.#timer);
    this.#timer = isRunning ? setTimeout(this.onEnd, Math.max(0, this.remainingMs)) : undefined;
  }
}
