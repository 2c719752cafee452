// Putting an error beside the control that caused it.

import { byId } from "./dom.js";

/** @import { ApiError } from "./api.js" */
/** @import { State } from "./state.js" */

export function clearErrors() {
  for (const place of document.querySelectorAll(".error:not(:empty)")) place.textContent = "";
  for (const input of document.querySelectorAll("[aria-invalid]")) input.removeAttribute("aria-invalid");
}

/**
 * An error has the field of the request that is wrong. One about values that do not go together
 * names them in its message instead.
 * @param {State} state
 * @param {ApiError} error
 */
export function showError(state, { message, place: origin, cause }) {
  const named = [...message.matchAll(/`([\w.]+)`/g)].map(([, name]) => name).filter((name) => name in state.set || name in state.sweep);
  const fields = [origin, origin.replace(/^(set|change|sweep)\./, ""), ...named];
  const places = fields.map((name) => document.querySelector(`[data-field="${CSS.escape(name)}"]`));
  const place = /** @type {HTMLElement | undefined} */ (places.find(Boolean));
  if (place) {
    const words = fields.slice(0, 2).includes(place.dataset.field ?? "") ? cause : message;
    place.textContent = words[0].toUpperCase() + words.slice(1);
    place.closest("details")?.setAttribute("open", "");
    for (const input of place.parentElement?.querySelectorAll("input, select") ?? []) input.setAttribute("aria-invalid", "true");
    place.scrollIntoView({ block: "nearest" });
  }
  if (!place?.checkVisibility()) byId("error").textContent = message;
}
