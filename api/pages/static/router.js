// The address bar holds the whole state of a view. Names go in the query, where any text is safe.

import { useLayoutEffect, useState } from "./vendor/preact.js";

const NAVIGATED = "navigated";

/** Parameters without a value are left out. */
export function address(path, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");
  const query = new URLSearchParams(given).toString().replaceAll("%3A", ":");
  return query ? `${path}?${query}` : path;
}

/** The current view's address, with some parameters changed. */
export function changed(parameters) {
  return address(location.pathname, { ...current().parameters, ...parameters }) + location.hash;
}

/** With `stay`, the window keeps its place on the page. */
export function go(url, { stay } = {}) {
  history.pushState(null, "", url);
  dispatchEvent(new Event(NAVIGATED));
  if (!stay) scrollTo(0, 0);
}

/** For tabs, sliders and the like, which add no step to the history. */
export function adjust(parameters) {
  history.replaceState(null, "", changed(parameters));
  dispatchEvent(new Event(NAVIGATED));
}

export function useLocation() {
  const [place, setPlace] = useState(current);
  useLayoutEffect(() => {
    const update = () => setPlace(current());
    addEventListener("popstate", update);
    addEventListener(NAVIGATED, update);
    addEventListener("click", followLink);
  }, []);
  return place;
}

function current() {
  const parameters = Object.fromEntries(new URLSearchParams(location.search));
  return { path: location.pathname, parameters };
}

function followLink(event) {
  const link = event.target.closest("a[href]:not([rel=external], [target])");
  const modified = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (!link || modified || event.defaultPrevented) return;
  event.preventDefault();
  go(link.getAttribute("href"));
}
