// Finding and making elements.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @returns {T}
 */
export const byId = (id) => /** @type {T} */ (document.getElementById(id));

/** @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * Text among the children stays text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * A small button, whose `label` tells it from the others of its kind.
 * @param {string} text
 * @param {string} label
 * @param {() => void} onclick
 */
export const quietButton = (text, label, onclick) =>
  make("button", { className: "quiet", ariaLabel: label, onclick }, text);

/**
 * @param {string} label
 * @param {string[]} names
 */
export function optionGroups(label, names) {
  return names.length ? [make("optgroup", { label }, ...names.map((name) => new Option(name)))] : [];
}

/**
 * Where an error about a field of the request goes, such as `target.0`; a parameter goes by its name alone.
 * @param {string} name
 */
export function errorPlace(name) {
  const place = make("p", { className: "error", role: "alert" });
  place.dataset.field = name;
  return place;
}
