import { format } from "../base/format.js";
import { NONE } from "../base/model.js";
import { packed } from "./screen.js";

/** The objects that Python proposes, the best first. Each has its `rows` and `score`. */

/** The ranks of the proposals that hold a pixel. */
function ranksAt({ proposals, proposalCovers }, atom) {
  return [...proposals.keys()].filter((rank) => proposalCovers[rank][atom]);
}

/** The rank of the best proposal at a pixel, or of one behind it if the user has stepped on. */
export function proposalAt({ model, depth }, pixel) {
  const ranks = ranksAt(model, model.atomAt(pixel));
  return ranks.at(depth % ranks.length) ?? NONE;
}

export function readProposal(state, pixel) {
  const { model } = state;
  const rank = proposalAt(state, pixel);
  if (rank === NONE) return "no proposal";
  const others = ranksAt(model, model.atomAt(pixel)).length - 1;
  const more = others ? ` · [ and ] show ${others} more here` : "";
  return `proposal ${rank + 1}, score ${format(model.proposals[rank].score)}${more}`;
}

export function traceProposals(screen, { atoms, proposalCovers }, thickness, colorOf) {
  for (const [rank, isIn] of [...proposalCovers.entries()].reverse()) {
    const color = packed(colorOf(rank));
    const groups = isIn.map((flag) => flag - 1);
    screen.trace(atoms, () => color, thickness, screen.borders(atoms, groups));
  }
}
