export const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** Changes to some fields of a state, which can be undone and redone. */
export class History {
  #steps = { undo: [], redo: [] };

  constructor(state) {
    this.state = state;
  }

  change(to) {
    const from = this.#present(to);
    if (!isSame(from, to)) this.#steps = { undo: [...this.#steps.undo, [to, from]], redo: [] };
    this.state.set(to);
  }

  /** Whether to "undo" or "redo" is possible. Neither may wipe out what others changed since. */
  can(way) {
    const [from] = this.#steps[way].at(-1) ?? [];
    return Boolean(from) && isSame(from, this.#present(from));
  }

  go(way) {
    if (!this.can(way)) return;
    const [from, to] = this.#steps[way].pop();
    this.#steps[way === "undo" ? "redo" : "undo"].push([to, from]);
    this.state.set(to);
  }

  #present(fields) {
    return Object.fromEntries(Object.keys(fields).map((name) => [name, this.state[name]]));
  }
}
