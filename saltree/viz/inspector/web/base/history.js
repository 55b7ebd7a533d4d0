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

  /** Whether to "undo" or "redo" is possible. */
  can(way) {
    const step = this.#steps[way].at(-1);
    return Boolean(step && this.outcome(...step));
  }

  go(way) {
    if (!this.can(way)) return;
    const [from, to] = this.#steps[way].pop();
    this.#steps[way === "undo" ? "redo" : "undo"].push([to, from]);
    this.state.set(this.outcome(from, to));
  }

  /** The fields after a step, or null if it would wipe out what others have changed since. */
  outcome(from, to) {
    return isSame(from, this.#present(from)) ? to : null;
  }

  #present(fields) {
    return Object.fromEntries(Object.keys(fields).map((name) => [name, this.state[name]]));
  }
}
