// What the user takes away. Files are made in the browser, so the service writes none.

import { ask, request } from "./api.js";
import { byId, make } from "./dom.js";
import { tell } from "./views.js";

/** @import { State } from "./state.js" */

/**
 * @param {string} name
 * @param {Blob} content
 */
function save(name, content) {
  const href = URL.createObjectURL(content);
  make("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
  tell(`Downloaded ${name}.`);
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
  const text = (await ask("workbench/export", { ...state.beforeAndAfter(), ranges: state.ranges() }))[what];
  if (what !== "command") return save(`${what}.toml`, new Blob([text], { type: "application/toml" }));
  // A page that came over plain HTTP from another machine has no clipboard, so the command shows too.
  Object.assign(byId("command"), { textContent: text, hidden: false });
  const isCopied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
  tell(isCopied ? "Copied." : "Copy the command from here.");
}
