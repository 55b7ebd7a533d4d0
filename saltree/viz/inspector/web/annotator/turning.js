import { enable, onButton } from "../base/dom.js";

/** Going from picture to picture. Return the keymap. */
export function setUpTurning(find, state, link) {
  const { names } = state;
  const field = find("count");
  // It runs ahead of the picture that is shown while Python reads, and passes one that is damaged.
  let [wanted, isReading] = [0, false];

  async function turnTo(index) {
    const before = wanted;
    wanted = Math.max(0, Math.min(names.length - 1, index));
    field.value = wanted + 1;
    if (isReading || wanted === before) return;
    isReading = true;
    for (let asked; asked !== wanted;) {
      link.forgive();
      await link.call("show", "Reading…", names[(asked = wanted)]);
    }
    isReading = false;
  }

  const unlabelled = () => {
    const done = new Set([...state.labelled, state.picture]);
    return [...names.slice(wanted + 1), ...names.slice(0, wanted)].find((name) => !done.has(name));
  };
  onButton(find("turning"), (by) => turnTo(wanted + Number(by)));
  onButton(find("skip"), () => turnTo(names.indexOf(unlabelled())));
  field.max = names.length;
  field.addEventListener("change", () =>
    turnTo(field.value ? Math.round(field.value) - 1 : wanted),
  );
  state.watch(["picture"], () => {
    if (!isReading) wanted = names.indexOf(state.picture);
    field.value = wanted + 1;
    find("name").textContent = state.picture;
  });
  state.watch(["labelled", "picture"], () => {
    find("skip").textContent = `${names.length - state.labelled.length} of ${names.length} left`;
    enable(find("skip"), unlabelled() !== undefined);
  });
  const steps = { ArrowLeft: -1, ArrowRight: 1 };
  return ({ key, altKey }) => steps[key] && !altKey && (() => turnTo(wanted + steps[key]));
}
