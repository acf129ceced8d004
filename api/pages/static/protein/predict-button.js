// Starts a job for one protein, and waits for it in place.

import { useQuery } from "../api.js";
import { isRunning, JOB_STATUS, startJob } from "../jobs.js";
import { useAction } from "../parts/action.js";
import { JobProgress } from "../parts/job-progress.js";
import { Problem } from "../parts/states.js";
import { html, useEffect, useLayoutEffect, useState } from "../vendor/preact.js";

const STATUS = `query ($id: ID!) { job(id: $id) { ${JOB_STATUS} result(number: 1) { error } } }`;

/** With `atOnce` it needs no click, unless that first attempt fails. */
export function PredictButton({ request, onDone, atOnce, children, ...button }) {
  const [started, setStarted] = useState();
  const start = useAction(async () => setStarted(await startJob(request)));
  const status = useQuery(started && STATUS, { id: started?.id }, ({ job }) => isRunning(job));
  const job = status.data?.job?.id === started?.id ? status.data?.job : started;
  useLayoutEffect(() => {
    if (atOnce) start.run();
  }, []);
  useEffect(() => {
    if (job?.state === "DONE") onDone();
  }, [job?.id, job?.state]);
  const error =
    start.error ?? status.error ?? (job?.result?.error && { message: job.result.error });
  return html`
    ${
      isRunning(job)
        ? html`<${JobProgress} job=${job} />`
        : html`<button ...${button} onClick=${start.run}>${children}</button>`
    }
    ${error && html`<${Problem} error=${error} />`}
  `;
}
