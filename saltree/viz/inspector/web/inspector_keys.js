import { NONE } from "./base/model.js";
import { stepCut } from "./panels/cutting.js";
import { ARROWS, ZOOMS, pictureKeys } from "./views/keys.js";

/** The keys that walk the tree, and change the cut and the view. */

const PAN = 80;

/** The node that an arrow leads to. Left and right end in the cut, wherever they start. */
function neighbor({ model, current, shownCut, trail }, [across, down]) {
  const members = model.members(shownCut);
  if (current === NONE) return members[0];
  if (down < 0) return current === model.root ? current : model.parent[current];
  if (down > 0) {
    const children = model.children[current].toSorted((a, b) => model.share[b] - model.share[a]);
    return children.find((row) => model.path(trail).includes(row)) ?? children[0] ?? current;
  }
  const related = new Set([...model.path(current), ...model.below(current)]);
  const [first, last] = [
    members.findIndex((row) => related.has(row)),
    members.findLastIndex((row) => related.has(row)),
  ];
  return members.at(((across > 0 ? last : Math.max(first, 0)) + across) % members.length);
}

function treeKeys(tree) {
  return ({ key, shiftKey, altKey, target }) => {
    if (!target.closest("#tree-panel")) return null;
    if (ARROWS[key] && shiftKey) return () => tree.camera.move(1, [-PAN * ARROWS[key][0], 0]);
    if (ZOOMS[key] && !altKey) return () => tree.zoom(ZOOMS[key]);
  };
}

function graphKeys(state) {
  const stepView = (by) => {
    const { views, view } = state;
    state.set({ view: views.at((views.indexOf(view) + by) % views.length) });
  };
  return ({ key, shiftKey, altKey }) => {
    if (key === "v" || key === "V") return !altKey && (() => stepView(shiftKey ? -1 : 1));
    if (state.view === "selection") return null; // it shows neither a cut nor the choice
    if (key === "[" || key === "]") return () => stepCut(state, key === "]" ? 1 : -1);
    if (altKey) return null;
    if (ARROWS[key]) return () => state.moveTo(neighbor(state, ARROWS[key]));
    return {
      " ": () => state.set({ isKept: !state.isKept }),
      delete: () => state.choose(state.chosen.slice(0, -1)),
      backspace: () => state.choose(state.chosen.slice(0, -1)),
      escape: () => state.choose([]),
      a: () => state.set({ adjacency: !state.adjacency }),
      f: () => state.toggleFolds(state.chosen),
    }[key.toLowerCase()];
  };
}

export function inspectorKeys({ state, picture, tree }) {
  return [treeKeys(tree), pictureKeys(picture), graphKeys(state)];
}
