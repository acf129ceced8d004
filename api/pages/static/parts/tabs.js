// A row of tabs, with the arrow keys that ARIA's pattern asks for.

import { whole } from "../numbers.js";
import { html, useId } from "../vendor/preact.js";
import { ASPECTS } from "../vocabulary.js";

/** Each tab is { value, name, short?, count? }. The children are the chosen tab's panel. */
export function Tabs({ label, tabs, chosen, onChoose, children }) {
  const id = useId();
  function move(event, index) {
    const targets = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 };
    if (!(event.key in targets)) return;
    event.preventDefault();
    const next = (targets[event.key] + tabs.length) % tabs.length;
    event.currentTarget.parentNode.children[next].focus();
    onChoose(tabs[next].value);
  }
  const tab = ({ value, name, short, count }, index) => html`
    <button
      role="tab"
      id=${id + value}
      aria-selected=${value === chosen}
      tabindex=${value === chosen ? 0 : -1}
      onClick=${() => onChoose(value)}
      onKeyDown=${(event) => move(event, index)}
    >
      <span class="wide-only">${name}</span>
      <span class="narrow-only">${short ?? name}</span>
      ${count !== undefined && html`<span class="count">${whole(count)}</span>`}
    </button>
  `;
  return html`
    <div class="tabs" role="tablist" aria-label=${label}>${tabs.map(tab)}</div>
    <div role="tabpanel" aria-labelledby=${id + chosen}>${children}</div>
  `;
}

/** The aspect that the address bar names. */
export function aspectIn(view, otherwise = "MOLECULAR_FUNCTION") {
  const given = view.aspect?.toUpperCase();
  return given in ASPECTS ? given : otherwise;
}

export function AspectTabs({ count, onChoose, ...rest }) {
  const tabs = Object.entries(ASPECTS).map(([value, names]) => ({
    value,
    count: count?.(value),
    ...names,
  }));
  const choose = (value) => onChoose(value.toLowerCase());
  return html`<${Tabs} label="Aspect" tabs=${tabs} onChoose=${choose} ...${rest} />`;
}
