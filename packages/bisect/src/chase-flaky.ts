import { count, type Trial } from "@loadbearing/model";
import { atGoodEndToo, goodEndUnjudged, hidden, olderThanHistory } from "./endings.ts";
import type { Finding } from "./finding.ts";
import type { Hunt, ProbeRequest, Sighting } from "./hunt.ts";
import { DEFAULT_CONFIDENCE } from "./options.ts";
import type { Quarry } from "./quarry.ts";
import { type FlakyMove, nextFlakyMove, runsToRuleOut, type Tally } from "./search/bayes.ts";
import { ancestors, type Graph, members, parentsOf, tipOf } from "./search/graph.ts";
import { landmarks } from "./search/landmarks.ts";
import type { Span } from "./timeline.ts";

const MOST_RUNS = 2000;
const MOST_RUNS_A_BUILD = 10;
/** A clean build that passes for as long as this confidence asks, where warm ones failed, overrules them. */
const SURE = 0.9999;

/** Finds the culprit of a failure that shows only in some runs. */
export class FlakyChase {
  readonly #hunt: Hunt;
  readonly #quarry: Quarry;
  readonly #confidence: number;
  #span: Span;
  /** The span's own, or that with a floor that the search back has found. */
  #graph: Graph;
  #seen = new Map<string, Sighting[]>();

  constructor(hunt: Hunt, quarry: Quarry) {
    this.#hunt = hunt;
    this.#quarry = quarry;
    this.#confidence = hunt.options.confidence ?? DEFAULT_CONFIDENCE;
    this.#span = hunt.timeline.span;
    this.#graph = this.#span.graph;
  }

  async run(): Promise<Finding> {
    for (;;) {
      const { tested } = this.#hunt;
      const each = [...tested].map(async (id) => [id, await this.#hunt.sightings(this.#quarry, id)] as const);
      this.#seen = new Map((await Promise.all(each)).filter(([, sightings]) => sightings.length > 0));
      const finding = await this.#step();
      if (finding !== undefined) return finding;
    }
  }

  async #step(): Promise<Finding | undefined> {
    const hunt = this.#hunt;
    const { bad, good } = hunt.timeline;
    const atBadEnd = this.#tally(bad.id);
    const firstRate = (atBadEnd.fails + 0.5) / (atBadEnd.fails + atBadEnd.passes + 1);
    if (good !== undefined) {
      const [first] = this.#seen.get(good.id) ?? [];
      if (first === undefined) return this.#test([good.id], "end", this.#runsFor(firstRate));
      if (this.#isSkipped(good.id)) return goodEndUnjudged(hunt, this.#quarry, first.trial);
    }
    if (this.#graph.floor.size === 0) return this.#lookBack(firstRate);

    const move = this.#nextMove();
    const { idOf } = this.#span;
    const isSpent = [...this.#seen.values()].reduce((sum, { length }) => sum + length, 0) >= MOST_RUNS;
    if (move.kind === "found") return this.#found(move);
    if (move.kind === "older") return this.#older();
    const candidates = move.candidates.map(idOf);
    if (move.kind === "ambiguous" || isSpent) {
      const blocked = candidates.filter((id) => this.#isSkipped(id)).flatMap((id) => this.#trials(id).slice(0, 1));
      const after = this.#trials(candidates.at(-1) ?? "")[0];
      return hidden(hunt, { candidates, blocked, after, decisive: blocked.slice(-1).map(({ number }) => number) });
    }
    hunt.remaining = candidates;
    hunt.status(
      `${count(candidates.length, "candidate")} left, the likeliest at ${percent(move.confidence)}; about ${percent(move.rate)} of runs fail`,
    );
    return this.#test(move.nodes.map(idOf), "search", this.#runsFor(move.rate));
  }

  #nextMove(): FlakyMove {
    const nodes = this.#span.nodesOf(this.#seen.keys());
    const { idOf } = this.#span;
    const observations = {
      tallies: new Map(nodes.map((node) => [node, this.#tally(idOf(node))])),
      skipped: new Set(nodes.filter((node) => this.#isSkipped(idOf(node)))),
      failing: this.#hunt.options.findFix ? "old" : "new",
    } as const;
    return nextFlakyMove(this.#graph, observations, this.#confidence, this.#hunt.lab.jobs);
  }

  /** The first release that seems to pass becomes the floor. If it fails after all, the search comes back here. */
  async #lookBack(rate: number): Promise<Finding | undefined> {
    const { graph, idOf } = this.#span;
    const nodes = landmarks(graph, tipOf(graph), (node) => this.#hunt.timeline.releases.has(idOf(node)));
    const node = nodes.find((one) => this.#tally(idOf(one)).fails === 0 && !this.#isSkipped(idOf(one)));
    if (node === undefined) {
      const oldest = idOf(nodes.findLast((one) => this.#tally(idOf(one)).fails > 0) ?? tipOf(graph));
      const [blocked] = this.#isSkipped(idOf(nodes.at(-1) ?? 0)) ? this.#trials(idOf(nodes.at(-1) ?? 0)) : [];
      if (blocked === undefined) return olderThanHistory(this.#hunt, this.#quarry, oldest, this.#decisive([oldest]));
      const candidates = members(ancestors(graph, this.#span.nodesOf([oldest]))).map(idOf);
      return hidden(this.#hunt, { candidates, blocked: [blocked], after: undefined, decisive: [blocked.number] });
    }
    if (this.#tally(idOf(node)).passes < runsToRuleOut(rate, this.#confidence)) {
      return this.#test([idOf(node)], "search", this.#runsFor(rate));
    }
    this.#graph = { ...graph, floor: new Set(members(ancestors(graph, [node]))) };
    return undefined;
  }

  async #older(): Promise<Finding | undefined> {
    const hunt = this.#hunt;
    const { bad, good } = hunt.timeline;
    if (good !== undefined && this.#tally(good.id).fails > 0) {
      return atGoodEndToo(hunt, this.#quarry, this.#decisive([bad.id, good.id]));
    }
    const [lowest = 0] = this.#graph.floor;
    const isStuck =
      hunt.options.findFix || ![...this.#graph.floor].some((node) => this.#tally(this.#span.idOf(node)).fails > 0);
    if (isStuck) return olderThanHistory(hunt, this.#quarry, this.#span.idOf(lowest), []);
    this.#span = hunt.widest = await hunt.timeline.whole();
    this.#graph = this.#span.graph;
    return undefined;
  }

  /** The failing side must fail in a clean build, and the other side pass there for long enough. */
  async #found({ node, confidence, rate }: FlakyMove & { kind: "found" }): Promise<Finding | undefined> {
    const hunt = this.#hunt;
    const { graph, idOf } = this.#span;
    const [id, parents] = [idOf(node), parentsOf(graph, node).map(idOf)];
    const blocked = parents.filter((parent) => this.#isSkipped(parent));
    if (blocked.length > 0) {
      const trials = blocked.flatMap((parent) => this.#trials(parent).slice(0, 1));
      return hidden(hunt, {
        candidates: [...blocked, id],
        blocked: trials,
        after: this.#trials(id)[0],
        decisive: this.#decisive([id]),
      });
    }
    const [failing, passing] = hunt.options.findFix ? [parents, [id]] : [[id], parents];
    const isSound = (trial: Trial): boolean => hunt.isSound(trial);
    for (const one of failing) {
      const { fails, passes } = this.#tally(one, isSound);
      if (fails > 0) continue;
      if (passes < runsToRuleOut(rate, SURE))
        return this.#test([one], "confirm", runsToRuleOut(rate, this.#confidence));
      hunt.distrustWarm(one);
      return undefined;
    }
    for (const one of passing) {
      const { fails, passes } = this.#tally(one, isSound);
      const lacking = runsToRuleOut(rate, this.#confidence) - fails - passes;
      if (lacking > 0) return this.#test([one], "confirm", lacking);
    }
    return { verdict: "found", id, parents, confidence, failureRate: rate, decisive: this.#decisive([id, ...parents]) };
  }

  async #test(ids: readonly string[], purpose: ProbeRequest["purpose"], runs: number): Promise<undefined> {
    const basis = purpose === "confirm" ? this.#hunt.lab.confirm : "warm";
    const { check } = this.#quarry.settings;
    await Promise.all(ids.map((id) => this.#hunt.probe({ id, purpose, check, basis, runs })));
    return undefined;
  }

  /** A build is worth as many runs as it takes to expect one failure. */
  #runsFor(rate: number): number {
    return this.#quarry.settings.check.build === undefined ? 1 : Math.min(MOST_RUNS_A_BUILD, Math.ceil(1 / rate));
  }

  #tally(id: string, counts: (trial: Trial) => boolean = () => true): Tally {
    const presences = (this.#seen.get(id) ?? []).filter(({ trial }) => counts(trial)).map(({ presence }) => presence);
    return {
      fails: presences.filter((presence) => presence === "present").length,
      passes: presences.filter((presence) => presence === "absent").length,
    };
  }

  /** It never gave an answer, or has stopped giving any. */
  #isSkipped(id: string): boolean {
    return (
      this.#seen
        .get(id)
        ?.slice(-MOST_RUNS_A_BUILD)
        .every(({ presence }) => presence === "not-reached") ?? false
    );
  }

  #trials(id: string): Trial[] {
    return [...new Set(this.#seen.get(id)?.map(({ trial }) => trial))];
  }

  /** For each point its last clean trial that shows the failure, or else its last. */
  #decisive(ids: readonly string[]): number[] {
    return ids.flatMap((id) => {
      const sound = this.#seen.get(id)?.filter(({ trial }) => this.#hunt.isSound(trial)) ?? [];
      return (sound.findLast(({ presence }) => presence === "present") ?? sound.at(-1))?.trial.number ?? [];
    });
  }
}

function percent(share: number): string {
  return `${Math.floor(share * 100)}%`;
}
