// Starts prediction jobs, and tells how far they are.

import { ask } from "./api.js";
import { address, go } from "./router.js";

export const JOB_STATUS = "id state total cached computed failed secondsLeft";

const PREDICT = `mutation (
  $fasta: String, $accessions: [ID!], $proteome: String, $method: Method, $model: ID,
  $components: [Method!], $motifs: Boolean! = false,
  $domains: String, $hits: String, $stringHits: String
) {
  predict(
    fasta: $fasta, accessions: $accessions, proteome: $proteome, method: $method, model: $model,
    components: $components, motifs: $motifs,
    domains: $domains, hits: $hits, stringHits: $stringHits
  ) { ${JOB_STATUS} notes }
}`;

export const isRunning = (job) => job?.state === "QUEUED" || job?.state === "RUNNING";

export async function startJob(request) {
  return (await ask(PREDICT, request)).predict;
}

/** A lone record goes straight to its result, unless the job has something to report. */
export async function openNewJob(request) {
  const job = await startJob(request);
  const alone = job.total === 1 && !job.failed && !job.notes.length;
  go(alone ? address("/sequence", { job: job.id, record: 1 }) : address("/job", { id: job.id }));
}
