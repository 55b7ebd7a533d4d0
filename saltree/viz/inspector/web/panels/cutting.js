import { onButton } from "../base/dom.js";
import { counted } from "../base/format.js";

/** The slider of the cut, and the field for an exact number of regions. */

const GROWTH = 1.06;

/** The cuts at which the slider stops: each coarse one, and then in steps of a few percent. */
function stopsOf({ finest, structure }) {
  const stops = [];
  for (
    let cut = 0;
    cut < finest;
    cut = Math.max(cut + 1, structure === "tree" ? Math.floor(cut * GROWTH) : 0)
  )
    stops.push(cut);
  return [...stops, finest];
}

/** The cut that is shown. For one that was given by its nodes, the step of about as many regions. */
function stepOf({ model, shownCut }) {
  return shownCut === model.given ? model.cutOf(model.counts[shownCut]) : shownCut;
}

export function stepCut(state, by) {
  state.setCut({ cut: Math.max(0, Math.min(state.model.finest, stepOf(state) + by)) });
}

export function setUpCutting(find, state) {
  const [slider, field] = [find("cut"), find("count")];
  let stops;
  const show = () => {
    const { model, shownCut } = state;
    const count = model.counts[shownCut];
    const isTree = model.structure === "tree";
    stops = stopsOf(model);
    slider.max = stops.length - 1;
    const step = stepOf(state);
    slider.value = stops.findLastIndex((cut) => cut <= step);
    find("given").hidden = !model.givenCut;
    find("given").ariaPressed = String(shownCut === model.given);
    slider.ariaValueText = counted(count, "region");
    Object.assign(field, { hidden: !isTree, max: model.counts[model.finest], value: count });
    find("unit").textContent = isTree ? `region${count === 1 ? "" : "s"}` : slider.ariaValueText;
    find("unit").style.minWidth = isTree ? "" : "7.5em";
  };
  onButton(find("given"), () => state.setCut({ cut: state.model.given }));
  slider.addEventListener("input", () => state.setCut({ cut: stops[slider.value] }));
  field.addEventListener("change", () => {
    if (field.value) state.setCut({ cut: state.model.cutOf(field.valueAsNumber) });
    show();
  });
  state.watch(["view", "cut"], show);
}
