import type { CheckOptions, InitOptions } from "@loadbearing/api";
import type { Command } from "commander";
import { runJob } from "../job.ts";
import { addCheckOptions, addExamples } from "../options.ts";

export function registerInit(program: Command): void {
  const command = program
    .command("init")
    .description("write a loadbearing.toml with the given or detected check")
    .option("--name <name>", "what to call the check", "default");
  addCheckOptions(command).action(
    async () => void (await runJob<InitOptions>(command, (api, options) => api.init(options))),
  );
  addExamples(command, {
    "write down the usual commands for this kind of project": "init",
    "write down your own": "init --build 'make -j8' --test 'make check'",
  });
}

export function registerDoctor(program: Command): void {
  const command = program.command("doctor").description("show which tools were found, and what is missing");
  addCheckOptions(command).action(
    async () => void (await runJob<CheckOptions>(command, (api, options) => api.doctor(options))),
  );
  addExamples(command, {
    "look at this machine": "doctor",
    "look at a compute node": "doctor --launcher 'srun -p gpu'",
  });
}
