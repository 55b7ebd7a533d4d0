/** Making elements. Strings among the children become text, never markup. */

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function entry(name, value) {
  return element("div", {}, element("dt", {}, name), element("dd", {}, value));
}

export function swatch(color, text) {
  const patch = element("i");
  patch.style.background = color;
  return element("li", {}, patch, text);
}

/** Unlike a disabled button, this one keeps the focus. */
export function enable(button, isEnabled) {
  button.ariaDisabled = String(!isEnabled);
}

/** Call `act` with the value of the button that is pressed in a group. */
export function onButton(group, act) {
  group.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button && button.ariaDisabled !== "true") act(button.value);
  });
}

export function showPressed(group, value) {
  for (const button of group.children) button.ariaPressed = String(button.value === value);
}

export function showSelected(select, value) {
  select.value = value;
  select.previousElementSibling.textContent = select.selectedOptions[0]?.textContent ?? "";
}

/** Replace an element's children, and keep the focus nearby if it was among them. */
export function refill(parent, children) {
  const hadFocus = parent.matches(":focus-within");
  parent.replaceChildren(...children);
  if (hadFocus) parent.closest("[tabindex]")?.focus({ preventScroll: true });
}
