// A control for each input and constant, made from its descriptor.

import { byId, errorPlace, field, make, quietButton } from "./dom.js";

/** @import { Item, State } from "./state.js" */

/** A third axis would make more panels than can follow a slider. */
const MOST_AXES = 2;

/**
 * A round step that makes at most `steps` of a parameter's usual range, and if it can lands on its end.
 * @param {Item} item
 * @param {number} steps
 * @param {number[]} digits
 */
function roundStep(item, steps, digits) {
  const width = Number(item.usual_max) - Number(item.usual_min) || 1;
  const power = Math.floor(Math.log10(width / steps));
  const isWhole = (/** @type {number} */ number) => Math.abs(number - Math.round(number)) < 1e-9 && number > 0.5;
  const round = digits.map((digit) => Number(`${digit}e${power}`));
  const fit = round.filter((step) => step >= width / steps && (item.type !== "whole" || isWhole(step)));
  return fit.find((step) => isWhole(width / step)) ?? fit[0] ?? 1;
}

/** @param {Item} item */
const isNumeric = (item) => item.usual_min !== null;

/** @param {Item} item */
export const usualRange = (item) => (isNumeric(item) ? `${item.usual_min}:${item.usual_max}` : "all");

/** @param {Item} item */
const usualSweep = (item) => usualRange(item) + (isNumeric(item) ? `:${roundStep(item, 25, [1, 2, 2.5, 5, 10])}` : "");

class Control {
  /** What it shows now, so that typing in it is not overwritten for nothing. */
  shown = "";

  /**
   * @param {Item} item
   * @param {State} state
   * @param {() => void} changed
   */
  constructor(item, state, changed) {
    const { name, unit, doc, source, source_note: note } = item;
    this.item = item;
    this.state = state;
    this.words = `${name} ${name.replace(/[._]/g, " ")} ${doc} ${source ?? "input"}`.toLowerCase();

    /** @param {string} text */
    const set = (text) => {
      const start = state.startOf(item);
      const isStart = text === start || (text.trim() !== "" && Number(text) === Number(start));
      if (isStart && !state.setup.sampled.includes(name)) delete state.set[name];
      else state.set[name] = text;
      changed();
    };
    this.value = isNumeric(item)
      ? make("input", { className: "typed", autocomplete: "off" })
      : make("select", {}, ...item.options.map((option) => new Option(option)));
    this.value.id = `value-${name}`;
    this.value.onchange = () => set(this.value.value);
    this.slider = make("input", { type: "range", ariaLabel: `${name} slider`, step: String(roundStep(item, 1000, [1, 10])) });
    this.slider.oninput = () => set(this.slider.value);
    this.values = make("input", { className: "sweep", ariaLabel: `Sweep of ${name}`, autocomplete: "off" });
    this.values.onchange = () => {
      state.put("sweep", name, this.values.value);
      changed();
    };
    this.reset = quietButton("Reset", `Reset ${name}`, () => {
      delete state.set[name];
      changed();
      this.value.focus();
    });
    this.sweep = quietButton("", `Sweep ${name}`, () => {
      const swept = Object.keys(state.inForce("sweep"));
      const ended = swept.includes(name) ? [name] : swept.slice(MOST_AXES - 1);
      for (const other of ended) state.put("sweep", other, null);
      if (!swept.includes(name)) state.put("sweep", name, state.setup.sweep[name] ?? usualSweep(item));
      delete state.set[name];
      changed();
    });

    const origin = source ? ` Source: ${source}${note ? ` (${note})` : ""}.` : "";
    const help = make("p", { className: "help", id: `help-${name}` }, doc + origin);
    const error = Object.assign(errorPlace(name), { id: `error-${name}` });
    for (const input of [this.value, this.slider, this.values]) {
      input.setAttribute("aria-describedby", `${error.id} ${help.id}`);
    }
    const label = make("label", { htmlFor: this.value.id }, name, " ", make("span", { className: "unit" }, unit));
    this.element = make(
      "div",
      { className: "control" },
      make("div", { className: "name" }, label, this.reset, this.sweep),
      make("div", { className: "value" }, this.slider, this.value, this.values),
      error,
      help,
    );
  }

  /** Returns whether it differs from the start. */
  update() {
    const { item, state, slider } = this;
    const [start, swept] = [state.startOf(item), state.inForce("sweep")[item.name]];
    const [isSampled, isSwept] = [state.isSampled(item.name), swept !== undefined];
    const text = isSampled ? "" : (state.set[item.name] ?? start);
    const shown = JSON.stringify([text, swept, isSampled]);
    const isChanged = item.name in state.set || item.name in state.sweep;
    if (this.shown === shown) return isChanged;
    this.shown = shown;
    this.element.classList.toggle("changed", isChanged);
    // It keeps its room, or the slider would move away under the pointer.
    this.reset.style.visibility = item.name in state.set ? "visible" : "hidden";
    this.reset.title = `Back to ${start}`;
    this.sweep.textContent = isSwept ? "Stop sweeping" : "Sweep";
    this.sweep.ariaLabel = `${this.sweep.textContent} ${item.name}`;
    Object.assign(this.values, { hidden: !isSwept, value: swept ?? "" });
    Object.assign(this.value, { hidden: isSwept, value: text, placeholder: isSampled ? "sampled" : "" });
    slider.hidden = isSwept || isSampled || !isNumeric(item);
    if (slider.value !== text || !slider.max) {
      // A slider counts its steps from its low end, so that must lie on one.
      const reach = [item.usual_min, item.usual_max, start, text || start].map(Number).filter(Number.isFinite);
      const step = Number(slider.step);
      const low = Number((Math.ceil(Math.min(...reach) / step - 1e-9) * step).toPrecision(12));
      Object.assign(slider, { min: String(low), max: String(Math.max(...reach)), value: text });
    }
    return isChanged;
  }
}

export class Controls {
  /**
   * @param {State} state
   * @param {() => void} changed
   */
  constructor(state, changed) {
    const groupOf = (/** @type {Item} */ item) => (item.kind === "input" ? "Inputs" : item.name.split(".")[0]);
    const groups = [...Map.groupBy(state.parameters(), groupOf)].sort(([a], [b]) => +(b === "Inputs") - +(a === "Inputs"));
    this.groups = groups.map(([name, items], place) => {
      const controls = items.map((item) => new Control(item, state, changed));
      const open = place === 0 || controls.filter((control) => control.update()).length > 0;
      const element = make("details", { open }, make("summary", {}, name), ...controls.map(({ element }) => element));
      return { element, controls };
    });
    byId("controls").replaceChildren(...this.groups.map(({ element }) => element));
    field("search").oninput = field("only-changed").onchange = () => this.filter();
    byId("reset-all").onclick = () => {
      Object.assign(state, { set: {}, sweep: {} });
      changed();
      this.filter();
    };
    this.filter();
  }

  update() {
    const changed = this.groups.flatMap(({ controls }) => controls).filter((control) => control.update());
    byId("changed-count").textContent = String(changed.length);
  }

  filter() {
    const words = field("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const onlyChanged = field("only-changed").checked;
    for (const { element, controls } of this.groups) {
      for (const control of controls) {
        const isFound = words.every((word) => control.words.includes(word));
        control.element.hidden = !isFound || (onlyChanged && !control.update());
      }
      element.hidden = controls.every((control) => control.element.hidden);
      element.open ||= !element.hidden && (words.length > 0 || onlyChanged);
    }
  }
}
