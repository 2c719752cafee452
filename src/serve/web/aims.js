// The targets, and what `tune` may change to meet them.

import { usualRange } from "./controls.js";
import { byId, errorPlace, field, make, optionGroups, quietButton } from "./dom.js";

/** @import { State, Target } from "./state.js" */

export class Aims {
  /** @type {Target[] | null} Those that have rows. */
  targets = null;

  /**
   * @param {State} state
   * @param {() => void} changed
   */
  constructor(state, changed) {
    this.state = state;
    this.changed = changed;
    const form = /** @type {HTMLFormElement} */ (byId("add-target"));
    form.metric.replaceChildren(...state.metrics().map(({ name }) => new Option(name)));
    form.metric.value = state.shownMetric();
    form.onsubmit = (event) => {
      event.preventDefault();
      const given = [...new FormData(form)].filter(([, text]) => text !== "");
      state.targets = [...state.shownTargets(), /** @type {any} */ (Object.fromEntries(given))];
      form.closest("details")?.removeAttribute("open");
      byId("targets").querySelector("summary")?.focus();
      changed();
    };
    const names = (/** @type {string} */ kind) => state.parameters().flatMap((item) => (item.kind === kind ? [item.name] : []));
    const choice = field("add-vary");
    const groups = [...optionGroups("Constants", names("constant")), ...optionGroups("Inputs", names("input"))];
    choice.replaceChildren(...groups);
    byId("add-range").onclick = () => {
      const item = state.parameters().find(({ name }) => name === choice.value);
      if (item) state.put("vary", item.name, usualRange(item));
      changed();
    };
  }

  /** Rows are made anew only if they have changed, so that none loses the focus for nothing. */
  update() {
    const [targets, ranges] = [this.state.shownTargets(), this.state.inForce("vary")];
    if (this.targets !== targets) {
      byId("target-list").replaceChildren(...targets.map((target, index) => this.targetRow(target, index)));
    }
    // A range that the user has just typed is in its row already.
    const shown = [...byId("vary-list").querySelectorAll("input")].map(({ name, value }) => [name, value]);
    if (!this.targets || JSON.stringify(shown) !== JSON.stringify(Object.entries(ranges))) {
      byId("vary-list").replaceChildren(...Object.entries(ranges).map(([name, text]) => this.rangeRow(name, text)));
    }
    this.targets = targets;
    this.judge([]);
  }

  /**
   * @param {Target} target
   * @param {number} index
   */
  targetRow(target, index) {
    const remove = () => {
      this.state.targets = this.state.shownTargets().filter((other) => other !== target);
      this.changed();
      byId("targets").querySelector("summary")?.focus();
    };
    return make(
      "li",
      {},
      make("span", { className: "verdict" }),
      make("span", { className: "wanted" }, target.title ?? target.metric),
      make("span", { className: "measured" }),
      quietButton("Remove", `Remove the target on ${target.metric}`, remove),
      errorPlace(`target.${index}`),
    );
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  rangeRow(name, text) {
    const put = (/** @type {string | null} */ text) => {
      this.state.put("vary", name, text);
      this.changed();
    };
    const range = make("input", { name, value: text, size: 14, onchange: () => put(range.value) });
    const remove = () => {
      put(null);
      byId("add-vary").focus();
    };
    return make("li", {}, make("label", {}, `${name} within `, range), quietButton("Remove", `Keep ${name} as it is`, remove), errorPlace(`vary.${name}`));
  }

  /**
   * A target without a verdict shows as waiting for one.
   * @param {{ verdict: string, wanted: string, measured: string }[]} verdicts
   */
  judge(verdicts) {
    [...byId("target-list").children].forEach((row, index) => {
      const [badge, wish, figure] = /** @type {HTMLElement[]} */ ([...row.children]);
      const { verdict = "", wanted = "", measured = "" } = verdicts[index] ?? {};
      const { title } = this.state.shownTargets()[index];
      badge.dataset.verdict = verdict;
      badge.textContent = verdict || "…";
      if (!verdict) return;
      wish.textContent = title ? `${title}: ${wanted}` : wanted;
      figure.textContent = `Measured: ${measured}`;
    });
  }
}
