import { followAddress } from "./base/address.js";
import { NONE } from "./base/model.js";
import { mount } from "./inspector.js";
import { inspectorKeys } from "./inspector_keys.js";
import { followKeys } from "./views/keys.js";

/** The start of the inspector as a page of its own. */

/** Explain the map in the middle of a long, bright run of one atom. */
function chooseBrightSpot(state) {
  const { model } = state;
  const { width, height, values } = model.atoms;
  let [most, middle] = [-1, 0];
  for (let start = 0, end = 1; start < values.length; start = end++) {
    while (end % width && values[end] === values[start]) end++;
    const mass = model.map.values[values[start]] ** 2 * Math.sqrt(end - start);
    const isInside = model.atomRows[0][values[start]] !== NONE;
    if (isInside && mass > most) [most, middle] = [mass, (start + end) >> 1];
  }
  const reach = (by) => {
    let count = 0;
    while (values[middle + (count + 1) * by] === values[middle]) count++;
    return count;
  };
  middle += width * ((reach(width) - reach(-width)) >> 1);
  const place = [(Math.floor(middle / width) + 0.5) / height, ((middle % width) + 0.5) / width];
  const pixel = model.knownPixel(place.map((at, axis) => Math.floor(at * model.shape[axis])));
  state.set({ chosen: [model.atomRows[0][model.atomAt(pixel)]], pixel });
}

const inspector = await mount(document, JSON.parse(document.getElementById("data").textContent));
followKeys(document, inspector.state, inspectorKeys(inspector));
if (inspector.state.view === "map") chooseBrightSpot(inspector.state);
// In a notebook's frame, the page has no address.
if (location.protocol !== "about:") followAddress(inspector.state);
const rail = inspector.find("rail");
inspector.find("keys").open = true;
inspector.find("keys").open =
  getComputedStyle(rail).overflowY === "auto" && rail.scrollHeight <= rail.clientHeight;
window.inspector = inspector;
requestAnimationFrame(() => (document.body.dataset.ready = ""));
