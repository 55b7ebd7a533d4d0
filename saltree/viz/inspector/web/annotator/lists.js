import { element, onButton } from "../base/dom.js";
import { css } from "../base/palette.js";

/** The lists of classes and objects, and their keys. */

function colorPatch(state, name) {
  const patch = element("i");
  patch.style.background = css(state.colorOf(name));
  return patch;
}

function setUpClasses(group, state) {
  const buttons = state.classes.map((name, k) => {
    const button = element("button", { value: name }, colorPatch(state, name), name);
    if (k < 9) button.dataset.key = k + 1;
    return button;
  });
  group.replaceChildren(...buttons);
  onButton(group, (name) => state.startObject(name));
  state.watch(["marks", "active", "newClass"], () => {
    for (const button of buttons) button.ariaPressed = String(button.value === state.activeClass);
  });
}

function objectEntry(state, [name, itsClass], k) {
  const number = element(
    "button",
    { ariaPressed: String(name === state.active), onclick: () => state.set({ active: name }) },
    colorPatch(state, itsClass),
    k + 1,
  );
  const options = [...new Set([...state.classes, itsClass])].map((value) =>
    element("option", { value, selected: value === itsClass }, value),
  );
  const onchange = ({ target }) => state.setClass(name, target.value);
  const menu = element("select", { ariaLabel: `Class of object ${k + 1}`, onchange }, ...options);
  const onclick = () => state.removeObject(name);
  const remove = element("button", { ariaLabel: `Remove object ${k + 1}`, onclick }, "×");
  return element("li", { className: "row" }, number, menu, remove);
}

/** Return the keymap. */
export function setUpLists(find, state) {
  setUpClasses(find("classes"), state);
  const list = find("objects");
  state.watch(["marks", "active"], () => {
    const entries = [...state.classOf].map((object, k) => objectEntry(state, object, k));
    if (!state.shownMarks.length)
      entries.push(element("li", { className: "quiet" }, "Click or box a new one."));
    if (list.matches(":focus-within")) find("picture").focus({ preventScroll: true });
    list.replaceChildren(...entries);
  });

  const beside = (items, item, by) =>
    items.at(items.includes(item) ? (items.indexOf(item) + by) % items.length : Math.min(by, 0));
  const stepObject = (by) =>
    state.set({ active: beside([...state.classOf.keys()], state.active, by) ?? state.active });
  const stepClass = (by) =>
    state.setClass(state.active, beside(state.classes, state.activeClass, by));
  const actions = {
    arrowup: () => stepObject(-1),
    arrowdown: () => stepObject(1),
    ",": () => stepClass(-1),
    ".": () => stepClass(1),
    n: () => state.startObject(),
    delete: () => state.removeObject(state.active),
    backspace: () => state.removeObject(state.active),
  };
  return ({ key }) => actions[key.toLowerCase()];
}
