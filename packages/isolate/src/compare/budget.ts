/** `--max-units`: which units may be compiled. One that is let in stays in, for every tree. */
export class Budget {
  readonly #most: number;
  readonly #admitted = new Set<string>();

  constructor(most = Infinity) {
    this.#most = most;
  }

  /** Takes from each list in turn, so that every changed file has its share. */
  admit(lists: readonly (readonly string[])[]): void {
    const longest = Math.max(0, ...lists.map((keys) => keys.length));
    for (let at = 0; at < longest; at++) {
      for (const key of lists.flatMap((keys) => keys[at] ?? []))
        if (this.#admitted.size < this.#most) this.#admitted.add(key);
    }
  }

  allows(key: string): boolean {
    return this.#admitted.has(key);
  }
}
