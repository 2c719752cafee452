// The workbench: whatever changes, the job at hand is cancelled and the view is asked for anew.

import { Aims } from "./aims.js";
import { ApiError, ask, keepToken } from "./api.js";
import { Controls } from "./controls.js";
import { byId, field, optionGroups } from "./dom.js";
import { take } from "./downloads.js";
import { clearErrors, showError } from "./errors.js";
import { OFF, State } from "./state.js";
import { VIEWS, sizes, tell } from "./views.js";

const FIRST_MODEL = "repair";
const USUAL_RULES = "rules.toml";
/** Browsers allow only so many changes of the URL in a second. */
const URL_DELAY_MS = 100;
const LOOK_FOR_EDITS_MS = 1000;

let job = new AbortController();
let urlTimer = 0;
let editTimer = 0;

/**
 * @param {State} state
 * @param {unknown} error
 */
function fail(state, error) {
  if (error instanceof DOMException && error.name === "AbortError") return;
  tell(byId("answer").hasChildNodes() ? "What shows below is from before the error." : "");
  byId("answer").className = "stale";
  byId("examples").replaceChildren();
  if (error instanceof ApiError && error.status === 401) byId("token").hidden = false;
  showError(state, error instanceof ApiError ? error : new ApiError({ error: `Is the service still running? ${error}` }, 0));
}

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/** @param {State} state */
function wire(state) {
  let shownView = "";
  const changed = () => {
    job.abort();
    job = new AbortController();
    clearTimeout(urlTimer);
    urlTimer = setTimeout(() => history.replaceState(null, "", state.search()), URL_DELAY_MS);
    clearErrors();
    controls.update();
    aims.update();
    const name = /** @type {keyof typeof VIEWS} */ (Object.hasOwn(VIEWS, state.view) ? state.view : "result");
    const view = VIEWS[name];
    for (const tab of all("[data-view]")) tab.ariaPressed = String(tab.dataset.view === name);
    for (const part of ["targets", "tuner", "examples"]) byId(part).hidden = !view.parts.some((own) => own === part);
    byId("apply").hidden = byId("command").hidden = true;
    if (name !== shownView) byId("answer").replaceChildren();
    else if (name !== "result") byId("answer").className = "stale";
    shownView = name;
    tell("Playing…");
    view.play({ state, aims, changed, signal: job.signal }).catch((error) => fail(state, error));
  };
  const [controls, aims] = [new Controls(state, changed), new Aims(state, changed)];
  /** @param {Partial<State>} fields */
  const choose = (fields) => {
    Object.assign(state, fields);
    changed();
  };
  byId("title").textContent = state.setup.title;
  byId("metric").replaceChildren(...state.metrics().map(({ name }) => new Option(name)));
  Object.assign(field("metric"), { value: state.shownMetric(), onchange: () => choose({ metric: field("metric").value }) });
  Object.assign(field("seeds"), { value: state.seeds, placeholder: state.setup.seeds, onchange: () => choose({ seeds: field("seeds").value }) });
  for (const tab of all("[data-view]")) tab.onclick = () => choose({ view: tab.dataset.view });
  for (const button of all("[data-take]")) {
    button.onclick = () => take(state, button.dataset.take ?? "").catch((error) => fail(state, error));
  }
  changed();
}

/**
 * Opens the study anew once its files give something other than `known`, be that an error.
 * @param {State} state
 * @param {string} known
 */
function watch(state, known) {
  if (!state.study.includes(".") && !state.rulesInForce()) return;
  const own = (editTimer = setTimeout(async () => {
    const now = document.hidden ? known : await ask("workbench/setup", state.source()).then(JSON.stringify, String);
    if (own !== editTimer) return;
    if (now === known) return watch(state, known);
    history.replaceState(null, "", state.search());
    open();
  }, LOOK_FOR_EDITS_MS));
}

/**
 * A study starts from the rules file that it names, or else from the folder's.
 * @param {State} state
 * @param {{ rules: string[], scenarios: string[] }} files
 * @param {AbortSignal} signal
 */
async function offerRules(state, files, signal) {
  // A fault of the study is told later, when it is opened with its rules.
  const setup = ask("workbench/setup", { ...state.source(), rules: undefined }, signal);
  const own = await setup.then(({ own_rules }) => own_rules, () => null);
  signal.throwIfAborted();
  // A file with a fault is listed as a scenario, and must not be passed over in silence.
  const hasUsual = [...files.rules, ...files.scenarios].includes(USUAL_RULES) && state.study !== USUAL_RULES;
  state.usualRules = hasUsual && !own ? USUAL_RULES : "";
  const choices = [...new Set([...files.rules, state.rulesInForce()])].filter(Boolean);
  const none = new Option(own ? `the scenario's ${own}` : "as shipped", state.usualRules ? OFF : "");
  byId("rules").replaceChildren(none, ...optionGroups("Your rules files", choices));
  byId("rules-choice").hidden = !choices.length;
  field("rules").value = state.rulesInForce() || none.value;
}

/** Lays the page out for what the URL says. */
async function open() {
  job.abort();
  job = new AbortController();
  clearTimeout(urlTimer);
  clearTimeout(editTimer);
  editTimer = 0;
  sizes.clear();
  byId("notes").textContent = "";
  clearErrors();
  let state = new State("");
  try {
    state = new State(location.search);
    const [models, files] = await Promise.all([ask("models", undefined, job.signal), ask("files", undefined, job.signal)]);
    const names = models.map((/** @type {{ model: string }} */ { model }) => model);
    state.study ||= names.includes(FIRST_MODEL) ? FIRST_MODEL : names[0];
    byId("study").replaceChildren(
      ...optionGroups("Your scenarios", files.scenarios),
      ...optionGroups("Your scripts", files.scripts),
      ...optionGroups("Models", names),
      ...optionGroups("Shipped", files.shipped),
    );
    field("study").value = state.study;
    field("study").onchange = () => go(Object.assign(new State(""), { study: field("study").value, rules: state.rules }));
    field("rules").onchange = () => go(Object.assign(state, { rules: field("rules").value }));
    const { signal } = job;
    await offerRules(state, files, signal);
    const setup = ask("workbench/setup", state.source(), signal);
    const known = await setup.then(JSON.stringify, String);
    if (!signal.aborted) watch(state, known);
    state.setup = await setup;
    document.title = `${state.study} · starbalance`;
    wire(state);
  } catch (error) {
    for (const part of ["controls", "answer", "target-list", "title"]) byId(part).replaceChildren();
    for (const button of all("[data-view], [data-take]")) button.onclick = null;
    fail(state, error);
  }
}

/** @param {State} state */
function go(state) {
  history.pushState(null, "", state.search());
  open();
}

byId("token").onsubmit = (event) => {
  event.preventDefault();
  keepToken(byId("token").querySelector("input")?.value ?? "");
  byId("token").hidden = true;
  open();
};
// Following the link itself would add to the history, and so open the study anew.
for (const link of all(".skip")) {
  link.onclick = (event) => {
    event.preventDefault();
    byId("stage").focus();
  };
}
addEventListener("popstate", open);
open();
