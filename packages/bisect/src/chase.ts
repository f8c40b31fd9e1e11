import { count, duration } from "@loadbearing/model";
import { confirm } from "./confirm.ts";
import { atGoodEndToo, contradicted, goodEndUnjudged, hidden, isShallowBoundary, olderThanHistory } from "./endings.ts";
import type { Finding } from "./finding.ts";
import { followAcross } from "./follow.ts";
import { likelyCommits } from "./guide.ts";
import type { Hunt } from "./hunt.ts";
import type { Quarry } from "./quarry.ts";
import { marksIn, readAll, type Readings } from "./readings.ts";
import { pointsOfRelapse } from "./relapse.ts";
import { nextMove } from "./search/exact.ts";
import { ancestors, descendants, parentsOf, tipOf } from "./search/graph.ts";
import { landmarks } from "./search/landmarks.ts";
import { marked, type Marks, standingOf } from "./search/standing.ts";
import { unitsToCompile } from "./sharing.ts";
import { remembered, type Span } from "./timeline.ts";

/**
 * Finds one failure's culprit. Each turn reads all the trials anew and takes one step, so whatever a trial overturns
 * (a warm result, a failure's name, the lower end) is simply searched again.
 */
export class Chase {
  readonly #hunt: Hunt;
  readonly #quarry: Quarry;
  #span: Span;
  #readings: Readings = { byId: new Map() };
  #marks: Marks = new Map();
  /** Where the search back for a passing commit starts. */
  #lookBackFrom: string | undefined;
  readonly #guide = remembered(() => likelyCommits(this.#hunt, this.#quarry, this.#span));

  constructor(hunt: Hunt, quarry: Quarry) {
    this.#hunt = hunt;
    this.#quarry = quarry;
    this.#span = hunt.timeline.span;
  }

  async run(): Promise<Finding> {
    for (;;) {
      this.#readings = await readAll(this.#hunt, this.#quarry);
      this.#marks = marksIn(this.#span, this.#readings, this.#hunt.options.findFix);
      const finding = await this.#step();
      if (finding !== undefined) return finding;
    }
  }

  /** `undefined` after running trials. */
  async #step(): Promise<Finding | undefined> {
    const [hunt, quarry] = [this.#hunt, this.#quarry];
    const { contradiction, byId } = this.#readings;
    if (contradiction !== undefined) return contradicted(hunt, quarry, contradiction.id, contradiction.trials);
    const { bad, good } = hunt.timeline;
    const atBadEnd = byId.get(bad.id);
    if (atBadEnd?.presence !== "present") {
      return (await this.#confirm([bad.id])) ? undefined : contradicted(hunt, quarry, bad.id, this.#trialsOf([bad.id]));
    }
    if (await this.#triedUnitAlone()) return undefined;

    const atGoodEnd = good === undefined ? undefined : byId.get(good.id);
    if (good !== undefined && atGoodEnd === undefined) {
      // Slots that would stand idle start on the search.
      const move =
        hunt.lab.jobs > 1 ? nextMove(this.#span.graph, this.#marks, { width: hunt.lab.jobs - 1 }) : undefined;
      const others = move?.kind === "test" && this.#span.nodeOf(good.id) !== undefined ? move.nodes : [];
      return this.#test([good.id, ...others.map(this.#span.idOf)]);
    }
    if (good !== undefined && atGoodEnd !== undefined && atGoodEnd.presence !== "absent") {
      if (await this.#confirm([good.id])) return undefined;
      if (atGoodEnd.presence === "not-reached") return goodEndUnjudged(hunt, quarry, atGoodEnd.trial);
      return atGoodEndToo(hunt, quarry, this.#trialsOf([bad.id, good.id]));
    }
    const footholds = this.#footholds();
    return footholds.length > 0 ? this.#test(footholds.map(this.#span.idOf)) : this.#search();
  }

  async #search(): Promise<Finding | undefined> {
    const { graph, idOf } = this.#span;
    const width = this.#hunt.lab.jobs;
    let move = nextMove(graph, this.#marks, { width });
    if (move.kind === "test" && move.left > 2)
      move = nextMove(graph, this.#marks, { width, likely: await this.#likely() });
    switch (move.kind) {
      case "test":
        this.#announce(move.steps);
        if (!move.isFinal) return this.#test(move.nodes.map(idOf));
        await this.#confirm(move.nodes.map(idOf));
        return undefined;
      case "found":
        return this.#found(move.node);
      case "ambiguous":
        return this.#ambiguous(move.candidates);
      case "older":
        return this.#older(idOf(move.node));
    }
  }

  /** The control of a search by single units: the unit must show the failure where the whole build did. */
  async #triedUnitAlone(): Promise<boolean> {
    const [hunt, quarry] = [this.#hunt, this.#quarry];
    const showsIt = async (id: string): Promise<boolean> =>
      (await hunt.sightings(quarry, id)).some(
        ({ trial, presence }) => trial.units !== undefined && presence === "present",
      );
    if (!quarry.isByUnit || (await Promise.all([...hunt.tested].map(showsIt))).includes(true)) return false;
    const { id } = hunt.timeline.bad;
    const units = await unitsToCompile(hunt, quarry, this.#span, id, "some");
    await hunt.probe({ id, purpose: "end", check: quarry.settings.check, basis: "warm", units, orWhole: false });
    quarry.isByUnit = await showsIt(id);
    return true;
  }

  /** Until some ancestor of the new end is known to be old: the merge bases, or else ever older releases. */
  #footholds(): number[] {
    const { graph, idOf, nodeOf } = this.#span;
    if (marked(this.#marks, "old").length > 0) return [];
    const from = nodeOf(this.#lookBackFrom ?? "") ?? tipOf(graph);
    const isRelease = (node: number): boolean => this.#hunt.timeline.releases.has(idOf(node));
    const nodes = graph.floor.size > 0 ? [...graph.floor].reverse() : landmarks(graph, from, isRelease);
    return nodes.filter((node) => !this.#marks.has(node)).slice(0, this.#hunt.lab.jobs);
  }

  /** Failures come in groups, so another's culprit is the first guess. */
  async #likely(): Promise<Set<number>> {
    const { candidates } = standingOf(this.#span.graph, this.#marks);
    const blamed = this.#span.nodesOf(this.#hunt.blamed).filter((node) => candidates.includes(node));
    return blamed.length > 0 ? new Set(blamed) : this.#guide(`${this.#quarry.forms.length} ${this.#span.ids.length}`);
  }

  async #found(node: number): Promise<Finding | undefined> {
    const [hunt, { graph, idOf, ids }] = [this.#hunt, this.#span];
    const id = idOf(node);
    const parents = parentsOf(graph, node);
    const olds = parents.filter((parent) => this.#marks.get(parent) === "old").map(idOf);
    const later = await pointsOfRelapse(hunt, id, olds[0] ?? "", ids.at(-1) ?? "");
    const untested = this.#span.nodesOf(later).filter((other) => !this.#marks.has(other));
    if (untested.length > 0) return this.#test(untested.slice(0, hunt.lab.jobs).map(idOf));
    if (await this.#followed(id, olds)) return undefined;

    const { stale } = standingOf(graph, this.#marks);
    const witnesses = this.#witnessesOfMend(stale);
    this.#quarry.isSuspect ||= witnesses.length > 0;
    const basis = [id, ...parents.map(idOf)];
    if (await this.#confirm([...basis, ...(this.#quarry.isAtRunTime ? witnesses : [])])) return undefined;
    if (olds.length < parents.length) {
      const oldest = idOf(stale[0] ?? 0);
      if (await isShallowBoundary(hunt, oldest))
        return olderThanHistory(hunt, this.#quarry, oldest, this.#trialsOf([oldest]));
      hunt.notes.add(
        `The merge ${hunt.name(id)} brings this in from a branch that has been like that since before the range, at ${hunt.name(oldest)}.`,
      );
    } else if (witnesses.length > 0) {
      const [earlier = "", since = ""] = witnesses.map((witness) => hunt.name(witness));
      hunt.notes.add(
        `This happened more than once: ${earlier} is like the new end, and the later ${since} like the old one. ${hunt.name(id)} is the latest change found.`,
      );
    }
    return { verdict: "found", id, parents: parents.map(idOf), decisive: this.#trialsOf(basis) };
  }

  /** A new node, and a later one that is old again. */
  #witnessesOfMend(stale: readonly number[]): string[] {
    const { graph, idOf } = this.#span;
    const olds = marked(this.#marks, "old");
    const belowOld = ancestors(graph, olds);
    const mended = stale.findLast((node) => belowOld[node]);
    if (mended === undefined) return [];
    const above = descendants(graph, [mended]);
    return [mended, olds.find((node) => above[node]) ?? mended].map(idOf);
  }

  async #ambiguous(nodes: readonly number[]): Promise<Finding | undefined> {
    const { graph, idOf } = this.#span;
    const candidates = nodes.map(idOf);
    const newest = candidates.at(-1) ?? "";
    const skipped = nodes.filter((node) => this.#marks.get(node) === "skip").map(idOf);
    const olds = nodes
      .flatMap((node) => parentsOf(graph, node))
      .filter((node) => this.#marks.get(node) === "old")
      .map(idOf);
    const basis = [newest, ...skipped.slice(-1), ...olds.slice(0, 2)];
    if ((await this.#followed(newest, olds.slice(0, 1))) || (await this.#confirm(basis))) return undefined;
    const { byId } = this.#readings;
    const blocked = skipped.flatMap((id) => byId.get(id)?.trial ?? []);
    return hidden(this.#hunt, { candidates, blocked, after: byId.get(newest)?.trial, decisive: this.#trialsOf(basis) });
  }

  async #older(id: string): Promise<Finding | undefined> {
    const hunt = this.#hunt;
    if (await this.#confirm([id])) return undefined;
    const whole = hunt.options.findFix ? this.#span : await hunt.timeline.whole();
    if (whole === this.#span) return olderThanHistory(hunt, this.#quarry, id, this.#trialsOf([id]));
    hunt.notes.add(
      `The good end has the failure mended, but ${hunt.name(id)}, from which it descends, does not. So the search went further back.`,
    );
    this.#span = hunt.widest = whole;
    this.#lookBackFrom = id;
    return undefined;
  }

  async #followed(newId: string, oldIds: readonly string[]): Promise<boolean> {
    for (const oldId of oldIds) {
      const [havingId, lackingId] = this.#hunt.options.findFix ? [oldId, newId] : [newId, oldId];
      const [having, lacking] = [havingId, lackingId].map((id) => this.#readings.byId.get(id)?.trial);
      if (having === undefined || lacking === undefined) continue;
      const before = this.#hunt.probes.length;
      const isMoved = await followAcross(this.#hunt, this.#quarry, this.#span, { having, lacking, lackingId });
      if (isMoved || this.#hunt.probes.length > before) return true;
    }
    return false;
  }

  async #test(ids: readonly string[]): Promise<undefined> {
    const [hunt, quarry] = [this.#hunt, this.#quarry];
    const requests = await Promise.all(
      [...new Set(ids)].map(async (id) => {
        const isEnd = id === hunt.timeline.good?.id;
        const units = await unitsToCompile(hunt, quarry, this.#span, id, isEnd ? "all" : "some");
        return { id, purpose: isEnd ? "end" : "search", check: quarry.settings.check, basis: "warm", units } as const;
      }),
    );
    await Promise.all(requests.map((request) => hunt.probe(request)));
    return undefined;
  }

  #confirm(ids: readonly string[]): Promise<boolean> {
    return confirm(this.#hunt, this.#quarry, this.#span, ids, this.#readings);
  }

  #trialsOf(ids: readonly string[]): number[] {
    return ids.flatMap((id) => this.#readings.byId.get(id)?.trial.number ?? []);
  }

  #announce(steps: number): void {
    const hunt = this.#hunt;
    hunt.remaining = standingOf(this.#span.graph, this.#marks).candidates.map(this.#span.idOf);
    const recent = hunt.probes.slice(1).slice(-4);
    const seconds = recent.reduce((sum, { trial }) => sum + trial.seconds, 0) / recent.length;
    // The culprit and its parent are tested once more.
    const time = recent.length === 0 ? "" : `, about ${duration(seconds * (steps + (hunt.lab.jobs > 1 ? 1 : 2)))}`;
    const noun = hunt.timeline.scope === "commits" ? "commit" : "release";
    hunt.status(`${count(hunt.remaining.length, noun)} left, about ${count(steps, "step")}${time}`);
  }
}
