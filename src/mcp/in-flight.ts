/** Work that has begun and not ended. */
export class InFlight<Item> extends Set<Item> {
  #onEmpty?: () => void;

  override delete(item: Item): boolean {
    const wasThere = super.delete(item);
    if (this.size === 0) this.#onEmpty?.();
    return wasThere;
  }

  /** Resolves when nothing is left, or the time is up. One waits at a time. */
  async settled(withinMs: number): Promise<void> {
    if (this.size === 0) return;
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#onEmpty = resolve;
      timer = setTimeout(resolve, withinMs);
    });
    clearTimeout(timer);
  }
}
