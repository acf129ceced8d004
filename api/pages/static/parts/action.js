// The state of something that a click starts.

import { useState } from "../vendor/preact.js";

/** Gives { run, waiting, error }. A second click is ignored while the first is at work. */
export function useAction(work) {
  const [state, setState] = useState({});
  async function run(...given) {
    if (state.waiting) return;
    setState({ waiting: true });
    try {
      await work(...given);
      setState({});
    } catch (error) {
      setState({ error });
    }
  }
  return { run, ...state };
}
