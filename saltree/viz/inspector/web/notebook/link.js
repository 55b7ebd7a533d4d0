/** The page's end of the link to Python. link.py is the other, and tells the rules. */

const PATIENCE = 4000;
const SILENT =
  "Python does not answer: the kernel is busy, or has stopped. " +
  "It lacks what you have done since. If it has stopped, run the cell again.";

export const uniqueName = () => crypto.getRandomValues(new Uint32Array(1))[0].toString(36);

export class Link {
  #page = uniqueName();
  #calls = new Map();
  #queue = Promise.resolve();
  #timer;
  #isSilent = false;
  #problem = "";

  /**
   * `receive` shows Python's traits. It is called after each change and reply, one call at a time,
   * since unpacking takes a while. It may return a problem for the `status`.
   */
  constructor(python, status, receive) {
    Object.assign(this, { python, status, receive });
    python.on("change", () => this.update());
    python.on("msg:custom", (message) => this.#hear(message));
    this.call("arrive", "", this.#page);
  }

  /** Whether Python has heard all that the page has said, so that its traits are up to date. */
  get isIdle() {
    return this.#calls.size === 0;
  }

  /** Call a method in Python, and tell the user that it is `doing` that. If it fails, give null. */
  call(method, doing, ...args) {
    const id = uniqueName();
    if (this.isIdle) this.#wait();
    const reply = new Promise((resolve) => this.#calls.set(id, { doing, resolve }));
    this.#showStatus();
    this.python.send({ id, method, args });
    return reply;
  }

  complain(problem) {
    this.#problem = problem;
    this.#showStatus();
  }

  /** Forget the last failure, since the user has moved on. */
  forgive() {
    this.#problem = "";
  }

  update() {
    this.#queue = this.#queue
      .then(async () => this.#showStatus(await this.receive(this)))
      .catch(reportError);
  }

  close() {
    clearTimeout(this.#timer);
    this.python.send({ method: "leave", args: [this.#page] });
  }

  #hear({ id, result = null, problem, ping }) {
    if (ping) this.python.send({ pong: ping });
    if (!this.#calls.has(id)) return;
    this.#calls.get(id).resolve(result);
    this.#calls.delete(id);
    this.#problem = problem ?? this.#problem;
    this.#wait();
    this.update();
  }

  #wait() {
    this.#isSilent = false;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#isSilent = !this.isIdle;
      if (this.#isSilent) this.#showStatus();
    }, PATIENCE);
  }

  #showStatus(problem) {
    const doing = [...this.#calls.values()].findLast((call) => call.doing)?.doing;
    const trouble = this.#isSilent ? SILENT : this.#problem || (!doing && problem);
    this.status.textContent = trouble || doing || "";
    this.status.classList.toggle("trouble", Boolean(trouble));
  }
}
