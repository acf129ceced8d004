// What is shown of a job that has no result yet.

import { counted, whole } from "../numbers.js";
import { html, useEffect, useState } from "../vendor/preact.js";
import { NotFound, Waiting } from "./states.js";

const PATIENCE_MILLISECONDS = 8000;

export function JobProgress({ job }) {
  const [slow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setSlow, PATIENCE_MILLISECONDS, true);
    return () => clearTimeout(timer);
  }, []);
  const done = job.cached + job.computed + job.failed;
  const queued = job.state === "QUEUED";
  const count = job.total > 1 ? ` ${whole(done)} of ${whole(job.total)} done.` : "";
  const minutes = Math.round(job.secondsLeft / 60);
  const left =
    job.total > 1 && job.secondsLeft
      ? ` ${minutes ? `About ${counted(minutes, "minute")}` : "Under a minute"} left.`
      : "";
  return html`
    <${Waiting}>${queued ? "Waiting for a model worker…" : "Predicting…"}${count}${left}<//>
    ${job.total > 1 && html`<progress aria-label="Progress" max=${job.total} value=${done} />`}
    ${
      queued &&
      slow &&
      html`
        <p class="muted">
          The workers are busy, or none is running. The job keeps its place if you leave this page.
        </p>
      `
    }
  `;
}

export function JobNotFound() {
  return html`
    <${NotFound} title="No such job">Check that the link is whole, and is for this server.<//>
  `;
}
