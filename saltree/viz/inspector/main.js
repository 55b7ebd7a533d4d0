/** Holds what the user has chosen, and redraws what that changes, once a frame. */
class Inspector {
  constructor(model, photo) {
    this.model = model;
    this.columns = model.columns();
    this.views = [new PictureView(byId("picture"), model, photo), new TreeView(byId("tree"), model)];
    this.state = { chosen: NONE, pointed: NONE };
    this.cutIsStale = true;
    this.setUpControls();
    setUpAdditions(model);
    this.listen();
    this.readControls();
    this.choose(this.mostSalient());
  }

  setUpControls() {
    const { steps, summary, colors, structure } = this.model;
    byId("summary").textContent = summary;
    byId("cut").max = steps.length - 1;
    byId("cut").value = structure === "tree" ? Math.min(steps.length - 1, 29) : steps.length - 1;
    byId("attribute").append(...this.columns.map(({ name }) => element("option", name)));
    byId("attribute").selectedIndex = Math.max(0, this.columns.findIndex(({ name }) => name === "saliency"));
    const stops = colors.filter((_, k) => k % 15 === 0).map((color) => `rgb(${color})`);
    byId("scale").style.background = `linear-gradient(to right, ${stops})`;
  }

  mostSalient() {
    const saliency = this.model.attributes.get("saliency");
    const mass = (row) => saliency[row] ** 2 * Math.sqrt(this.model.share[row]);
    const members = saliency ? this.model.members(this.state.step) : [NONE];
    return members.reduce((best, row) => (mass(row) > mass(best) ? row : best));
  }

  listen() {
    byId("controls").addEventListener("input", () => this.readControls());
    const follow = (target, rowOf) => {
      target.addEventListener("pointermove", (event) => this.point(rowOf(event)));
      target.addEventListener("pointerleave", () => this.point(NONE));
      target.addEventListener("click", (event) => this.choose(rowOf(event)));
    };
    for (const view of this.views) {
      follow(view.element, (event) => view.rowAt(event.offsetX, event.offsetY));
      new ResizeObserver(() => this.redraw(true)).observe(view.element);
    }
    follow(byId("explanation"), (event) => Number(event.target.closest("tr")?.dataset.row ?? this.state.chosen));
    addEventListener("keydown", (event) => this.press(event));
  }

  readControls() {
    const step = this.model.steps[byId("cut").value];
    this.column = this.columns[byId("attribute").selectedIndex];
    const palette = this.model.palette(this.column);
    Object.assign(this.state, {
      step,
      palette,
      opacity: byId("opacity").value / 100,
      outlines: byId("outlines").checked,
      adjacency: byId("adjacency").checked,
      kinds: selectKinds(this.model),
    });
    const count = this.model.members(step).length;
    byId("count").value = `${count} region${count === 1 ? "" : "s"}`;
    byId("cut").ariaValueText = byId("count").value;
    byId("low").textContent = format(Math.abs(palette.low) < 1e-4 * palette.high ? 0 : palette.low);
    byId("high").textContent = format(palette.high);
    this.redraw(true);
  }

  point(row) {
    if (row === this.state.pointed) return;
    this.state.pointed = row;
    const { name, values } = this.column;
    byId("pointed").textContent = row === NONE ? "" : `Node ${this.model.ids[row]} · ${name} ${format(values[row])}`;
    this.redraw(false);
  }

  choose(row) {
    this.state.chosen = row;
    showAttributes(this.model, row);
    listEdges(this.model, byId("own-edges"), (a, b) => a === row || b === row);
    showExplanation(this.model, row);
    this.redraw(false);
  }

  /** The node that an arrow key leads to. */
  neighbor(key) {
    const { model } = this;
    const { chosen, step } = this.state;
    if (chosen === NONE) return model.members(step)[0];
    if (key === "ArrowUp") return chosen === model.root ? chosen : model.parent[chosen];
    if (key === "ArrowDown") {
      return model.children[chosen].toSorted((a, b) => model.share[b] - model.share[a])[0] ?? chosen;
    }
    const peers = model.members(model.stands(chosen, step) ? step : model.birth[chosen]);
    return peers.at((peers.indexOf(chosen) + (key === "ArrowRight" ? 1 : -1)) % peers.length);
  }

  press(event) {
    const { key, target } = event;
    const isBracket = key === "[" || key === "]"; // some keyboards need AltGr for these
    if (target.matches("select") || (!isBracket && (event.ctrlKey || event.metaKey || event.altKey))) return;
    if (key.startsWith("Arrow") && !target.matches("input")) this.choose(this.neighbor(key));
    else if (key === "Escape") this.choose(NONE);
    else if (key.toLowerCase() === "a") byId("adjacency").click();
    else if (isBracket) {
      byId("cut").stepUp(key === "]" ? 1 : -1);
      this.readControls();
    } else return;
    event.preventDefault();
  }

  redraw(cutChanged) {
    this.cutIsStale ||= cutChanged;
    this.frame ??= requestAnimationFrame(() => {
      for (const view of this.views) {
        if (this.cutIsStale) view.drawCut(this.state);
        view.drawFocus(this.state);
      }
      this.frame = null;
      this.cutIsStale = false;
      document.body.dataset.ready = "";
    });
  }
}

const model = new Model(JSON.parse(byId("data").textContent));
const photo = new Image();
photo.addEventListener("load", () => (window.inspector = new Inspector(model, photo)));
photo.src = model.picture;
