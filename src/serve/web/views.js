// What each view asks of the service, and shows.

import { ApiError, ask, contentOf, request } from "./api.js";
import { byId, make } from "./dom.js";

/** @import { Aims } from "./aims.js" */
/** @import { State } from "./state.js" */
/**
 * @typedef {{ state: State, aims: Aims, signal: AbortSignal, changed: () => void }} Turn
 * @typedef {{ rank: string, value: string, point: number, seed: number }} Example
 */

/** Each estimate has this many times the seeds of the one before. */
const GROWTH = 6;
const FEWEST_SEEDS = 16;

/** @param {string} text */
export const tell = (text) => (byId("status").textContent = text);

/** @param {string} html */
function show(html) {
  Object.assign(byId("answer"), { innerHTML: html, className: "" });
}

/**
 * @param {Turn} turn
 * @param {Example[]} examples
 */
function offer({ state, changed }, examples) {
  const button = (/** @type {Example} */ { rank, value }) => {
    const onclick = () => {
      Object.assign(state, { view: "replay", run: rank });
      changed();
    };
    const ariaPressed = state.view === "replay" ? String(rank === (state.run || "median")) : null;
    return make("button", { id: `replay-${rank}`, onclick, ariaPressed, ariaLabel: `Replay the ${rank}: ${value}` }, `${rank}: ${value}`);
  };
  const headline = state.metrics().find((item) => item.headline)?.name;
  const focused = document.activeElement?.id;
  byId("examples").replaceChildren(...(examples.length ? [`Replay a run, by ${headline}:`] : []), ...examples.map(button));
  if (focused?.startsWith("replay-")) byId(focused)?.focus();
}

/** The points and seeds of each sweep that has been asked for, which only the service can count. */
export const sizes = new Map();

/** @param {Turn} turn */
async function sizeOf({ state, signal }) {
  const key = JSON.stringify(state.start());
  if (!sizes.has(key)) {
    const { points, seeds } = await ask("workbench/setup", state.start(), signal);
    sizes.set(key, { points, seeds });
  }
  return /** @type {{ points: number, seeds: number }} */ (sizes.get(key));
}

/**
 * @param {Turn} turn
 * @param {object} study
 */
async function judge({ state, aims, signal }, study = state.beforeAndAfter()) {
  if (state.shownTargets().length) aims.judge(await ask("workbench/verdicts", study, signal));
}

/** @param {Turn} turn */
async function result(turn) {
  const { state, signal } = turn;
  const { points, seeds: all } = await sizeOf(turn);
  // A view plays each seed up to four times: with both rules, alone and paired.
  const most = Math.floor(state.setup.most_runs / points / 4);
  const message = `at most ${most.toLocaleString("en")} here. The command line has no such limit.`;
  if (all > most) throw new ApiError({ error: `seeds: ${message}`, place: "seeds", message }, 422);
  const total = all.toLocaleString("en");
  let judged;
  for (let seeds = Math.max(FEWEST_SEEDS, Math.floor(state.setup.quick_runs / points)); ; seeds *= GROWTH) {
    seeds = Math.min(seeds, all);
    const view = await ask("workbench/view", { ...state.beforeAndAfter(), seeds, metric: state.shownMetric() }, signal);
    show(view.html);
    offer(turn, view.examples);
    if (seeds === all) break;
    tell(`An estimate from ${seeds.toLocaleString("en")} of ${total} seeds. Sharpening…`);
    // Its failure is awaited below, or else goes with that of the next estimate.
    (judged ??= judge(turn)).catch(() => {});
  }
  tell(`${total} seeds${points > 1 ? ` at each of ${points.toLocaleString("en")} points` : ""}.`);
  await (judged ?? judge(turn));
}

/** @param {Turn} turn */
async function matters({ state, signal }) {
  tell("Trying each constant…");
  show(contentOf(await (await request("sensitivity?format=html", state.screening(), signal)).text()));
  tell("");
}

/** @param {Turn} turn */
async function tune(turn) {
  const { state, signal, changed } = turn;
  show("");
  const lacksTarget = !state.shownTargets().length;
  if (lacksTarget) byId("targets").querySelector("details")?.setAttribute("open", "");
  if (lacksTarget || !Object.keys(state.ranges()).length) {
    tell(lacksTarget ? "Add a target, and say what may change to meet it." : "Say what may change to meet the targets.");
    return judge(turn);
  }
  tell("Searching…");
  const [tuned] = await Promise.all([ask("workbench/tuned", state.varied(), signal), judge(turn, state.untuned())]);
  show(contentOf(tuned.html));
  const held = state.heldByTune().map((item) => `${item.name} = ${state.startOf(item)}`);
  tell(held.length ? `Tuning ends the sweep or samples of what it changes, so the verdicts here are at ${held.join(", ")}.` : "");
  const onclick = () => {
    for (const item of state.parameters().filter(({ name }) => name in tuned.parameters)) {
      state.put("sweep", item.name, null);
      state.set[item.name] = String(tuned.parameters[item.name]);
      if (state.set[item.name] === state.startOf(item) && !state.setup.sampled.includes(item.name)) delete state.set[item.name];
    }
    state.view = "";
    changed();
    byId("stage").focus();
  };
  Object.assign(byId("apply"), { onclick, hidden: false, textContent: tuned.met ? "Apply these values" : "Apply the closest values" });
}

/** @param {Turn} turn */
async function replay(turn) {
  const { state, signal } = turn;
  tell("Finding the run…");
  const { examples } = await ask("workbench/view", state.after(), signal);
  offer(turn, examples);
  const { seed = 0, point = 0 } = examples.find((/** @type {Example} */ { rank }) => rank === state.run) ?? examples[1] ?? {};
  show(contentOf(await (await request("replay?format=html", { ...state.after(), seed, point }, signal)).text()));
  tell(examples.length ? "" : "No run can be ranked, so this is the first.");
}

/** Each with the parts of the page that it uses. */
export const VIEWS = {
  result: { play: result, parts: ["targets", "examples"] },
  matters: { play: matters, parts: [] },
  tune: { play: tune, parts: ["targets", "tuner"] },
  replay: { play: replay, parts: ["examples"] },
};
