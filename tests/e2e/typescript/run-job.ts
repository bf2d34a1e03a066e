// Submits a job, waits for it and prints the plan. Usage: node run-job.js URL
//
// api.ts is generated: npx openapi-typescript api/openapi.yaml --default-non-nullable=false
import createClient from "openapi-fetch";
import type { components, paths } from "./api.js";

type Instance = components["schemas"]["Instance"];

const instance: Instance = {
  objective: "latency",
  services: [
    { name: "geofence", selectivity: 0.2, work: 4 },
    { name: "classify", selectivity: 0.5, costs: [null, 6] },
  ],
  processors: [{ name: "edge" }, { name: "cloud", speed: 8 }],
  links: [0, { bandwidth: 0.1 }, 1],
};

// @ts-expect-error The generated types know the objectives.
export const misspelt: Instance = { ...instance, objective: "latncy" };

const client = createClient<paths>({ baseUrl: process.argv[2] });
const submitted = await client.POST("/v1/jobs", { body: instance });
if (submitted.error) throw new Error(submitted.error.detail);

let job = submitted.data;
while (job.state === "queued" || job.state === "running") {
  const polled = await client.GET("/v1/jobs/{id}", {
    params: { path: { id: job.id }, query: { wait_ms: 5000 } },
  });
  if (polled.error) throw new Error(polled.error.detail);
  job = polled.data;
}

const plan: string[][] | undefined = job.result?.placement?.map((stage) => stage.services);
console.log(JSON.stringify({ state: job.state, value: job.result?.value, plan }));
