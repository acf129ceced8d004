// Horizontal bars on a common axis. It is a table too, so a screen reader gets the numbers.

import { whole } from "../numbers.js";
import { scaleLinear } from "../vendor/d3.js";
import { html } from "../vendor/preact.js";

/** Each bar is { label, value, kind, note? }, where `kind` is annotated or predicted. */
export function BarChart({ label, bars, most = Math.max(1, ...bars.map(({ value }) => value)) }) {
  const x = scaleLinear([0, most], [0, 100]);
  const bar = ({ label: name, value, kind, note }) => html`
    <tr>
      <th scope="row">${name}</th>
      <td>
        <span class="bar ${kind}"><span style=${{ width: `${x(value)}%` }} /></span>
      </td>
      <td class="number">
        ${whole(value)} <small>${note}</small>
      </td>
    </tr>
  `;
  return html`<table class="chart" aria-label=${label}><tbody>${bars.map(bar)}</tbody></table>`;
}
