// The table cell that sums up a prediction.

import { html } from "../vendor/preact.js";
import { ASPECTS } from "../vocabulary.js";

export const TOP_TERMS = "model { notice } terms { score term { name aspect depth } }";

/** By score alone, nearly every protein would show "protein binding" and "cell part". */
const telling = ({ score, term }) => score * term.depth;

/** The most telling term of each aspect, and how many others pass the model's threshold. */
export function TopTerms({ prediction }) {
  if (!prediction.terms.length)
    return html`<span class="muted">No term reaches the threshold</span>`;
  function best([aspect, { short }]) {
    const [first, ...rest] = prediction.terms
      .filter(({ term }) => term.aspect === aspect)
      .sort((a, b) => telling(b) - telling(a));
    return (
      first &&
      html`
        <li>
          <small>${short}</small>
          <span>
            ${first.term.name} <b class="predicted">${first.score.toFixed(2)}</b>
            ${rest.length > 0 && html` <small>+${rest.length}</small>`}
          </span>
        </li>
      `
    );
  }
  return html`
    <ul class="top-terms">
      ${Object.entries(ASPECTS).map(best)}
    </ul>
  `;
}
