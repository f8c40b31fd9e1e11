export { designExperiment } from "./experiment.ts";
export { planExperiment, type ProvePlan } from "./plan.ts";
export { runExperiment } from "./prove.ts";
