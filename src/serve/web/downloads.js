// What the user takes away. Files are made in the browser, so the service writes none.

import { ask, request } from "./api.js";
import { byId, make } from "./dom.js";
import { tell } from "./views.js";

/** @import { State } from "./state.js" */

/**
 * @param {string} name
 * @param {Blob} content
 * @param {string} [advice]
 */
function save(name, content, advice = "") {
  const href = URL.createObjectURL(content);
  make("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
  tell(`Downloaded ${name}.${advice}`);
}

/**
 * The CSV and the report are those of the analysis that shows, or else of the run.
 * @param {State} state
 * @returns {[string, object]}
 */
function question(state) {
  if (state.view === "matters") return ["sensitivity", state.screening()];
  return state.view === "tune" && !byId("apply").hidden ? ["tune", state.varied()] : ["run", state.after()];
}

/**
 * @param {State} state
 * @param {string} what
 */
export async function take(state, what) {
  if (what === "csv" || what === "report") {
    const [command, body] = question(state);
    const name = what === "report" ? "report.html" : `${command === "run" ? "summary" : command}.csv`;
    tell(`Making ${name}…`);
    return save(name, await (await request(`${command}?format=${name.split(".")[1]}`, body)).blob());
  }
  const made = await ask("workbench/export", { ...state.beforeAndAfter(), ranges: state.exportedRanges() });
  const text = made[what];
  if (what !== "command") {
    const flags = what === "rules" && made.rules_flags.length ? ` For what it cannot hold, add: ${made.rules_flags.join(" ")}` : "";
    return save(what === "rules" ? made.rules_name : "scenario.toml", new Blob([text], { type: "application/toml" }), flags);
  }
  // A page that came over plain HTTP from another machine has no clipboard, so the command shows too.
  Object.assign(byId("command"), { textContent: text, hidden: false });
  const isCopied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
  tell(isCopied ? "Copied." : "Copy the command from here.");
}
