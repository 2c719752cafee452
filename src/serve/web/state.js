// All that the user has chosen. It lives in the URL, and every request is made from it.

/**
 * @typedef {string | number | boolean} Value
 * @typedef {{ metric: string, stat?: string, min?: Value, max?: Value, title?: string }} Target
 *
 * @typedef {object} Item An input, a constant or a metric, as `describe` has it.
 * @property {string} name
 * @property {"input" | "constant" | "metric"} kind
 * @property {string} type
 * @property {Value} default
 * @property {number | null} usual_min
 * @property {number | null} usual_max
 * @property {string[]} options
 * @property {string} unit
 * @property {string} doc
 * @property {string | null} source
 * @property {string | null} source_note
 * @property {boolean} [headline]
 *
 * @typedef {object} Setup The study before any control is moved.
 * @property {string} title
 * @property {Item[]} items
 * @property {Record<string, Value>} start
 * @property {Record<string, string>} sweep
 * @property {Record<string, string>} vary
 * @property {Target[]} target
 * @property {number} seeds
 * @property {number} quick_runs
 * @property {number} most_runs
 * @property {string[]} sampled
 * @property {string | null} own_rules
 */

const WORDS = /** @type {const} */ (["study", "rules", "view", "metric", "seeds", "run"]);
const TABLES = /** @type {const} */ (["set", "sweep", "vary"]);
/** In `sweep` or `vary`, it takes away what the scenario has. For `rules`, it passes over the folder's file. */
export const OFF = "off";

export class State {
  /** A model, or a scenario file. */
  study = "";
  /** The rules file that the user has chosen. */
  rules = "";
  /** The one that applies until they do. */
  usualRules = "";
  view = "";
  metric = "";
  seeds = "";
  /** The rank of the run to replay. */
  run = "";
  /** @type {Record<string, string>} */
  set = {};
  /** @type {Record<string, string>} */
  sweep = {};
  /** @type {Record<string, string>} */
  vary = {};
  /** @type {Target[] | null} Null for the scenario's own. */
  targets = null;
  /** @type {Setup} */
  setup = { title: "", items: [], start: {}, sweep: {}, vary: {}, target: [], seeds: 0, quick_runs: 0, most_runs: 0, sampled: [], own_rules: null };

  /** @param {string} search */
  constructor(search) {
    const query = new URLSearchParams(search);
    for (const word of WORDS) this[word] = query.get(word) ?? "";
    for (const [key, value] of query) {
      const table = TABLES.find((table) => key.startsWith(`${table}.`));
      if (table) this[table][key.slice(table.length + 1).toLowerCase()] = value;
    }
    this.targets = JSON.parse(query.get("targets") ?? "null");
  }

  search() {
    const query = new URLSearchParams(WORDS.filter((word) => this[word]).map((word) => [word, this[word]]));
    for (const table of TABLES) {
      for (const [name, value] of Object.entries(this[table])) query.set(`${table}.${name}`, value);
    }
    if (this.targets) query.set("targets", JSON.stringify(this.targets));
    return `?${query}`;
  }

  parameters = () => this.setup.items.filter((item) => item.kind !== "metric");
  metrics = () => this.setup.items.filter((item) => item.kind === "metric");
  shownMetric = () => this.metric || this.metrics().find((item) => item.headline)?.name;
  shownTargets = () => this.targets ?? this.setup.target;

  /** @param {Item} item */
  startOf = (item) => String(this.setup.start[item.name] ?? item.default);

  /** @param {string} name */
  isSampled = (name) => this.setup.sampled.includes(name) && !(name in this.set || name in this.sweep) && this.vary[name] !== OFF;

  /** What `tune` may change. */
  ranges = () => this.inForce("vary");

  /** A scenario file cannot both sweep a parameter and give it a range. */
  exportedRanges = () => Object.fromEntries(Object.entries(this.ranges()).filter(([name]) => !(name in this.inForce("sweep"))));

  /** The parameters that `tune` holds at one value, though the study sweeps or samples them. */
  heldByTune = () => this.parameters().filter(({ name }) => name in this.ranges() && (name in this.inForce("sweep") || this.isSampled(name)));

  rulesInForce = () => (this.rules === OFF ? "" : this.rules || this.usualRules);

  /** For `sensitivity`, which then passes over a scenario's ranges. */
  screening = () => ({ ...this.after(), metric: this.shownMetric(), around: "20%" });

  /**
   * What the scenario has and what the user has added, short of what is turned off.
   * @param {"sweep" | "vary"} table
   */
  inForce(table) {
    const all = Object.entries({ ...this.setup[table], ...this[table] });
    return Object.fromEntries(all.filter(([, text]) => text !== OFF));
  }

  /**
   * Null takes a parameter out.
   * @param {"sweep" | "vary"} table
   * @param {string} name
   * @param {string | null} text
   */
  put(table, name, text) {
    if (text === (this.setup[table][name] ?? null)) delete this[table][name];
    else this[table][name] = text ?? OFF;
  }

  /** The study alone. */
  source() {
    return { [/\.toml$/i.test(this.study) ? "scenario" : "model"]: this.study, rules: this.rulesInForce() || undefined };
  }

  /** The study with the starting rules. Setting a parameter takes it out of a scenario's sweep or ranges. */
  start() {
    const isDropped = (/** @type {string} */ name) =>
      this.sweep[name] === OFF || (this.setup.sampled.includes(name) && !this.isSampled(name) && !(name in this.sweep));
    const dropped = this.parameters().filter(({ name }) => isDropped(name));
    return {
      ...this.source(),
      set: Object.fromEntries(dropped.map((item) => [item.name, this.startOf(item)])),
      sweep: Object.fromEntries(Object.entries(this.sweep).filter(([, text]) => text !== OFF)),
      seeds: this.seeds || undefined,
      target: this.targets ?? undefined,
    };
  }

  /** For the endpoints that tell the starting rules from the changed ones. */
  beforeAndAfter() {
    return { ...this.start(), change: this.set };
  }

  after() {
    const start = this.start();
    return { ...start, set: { ...start.set, ...this.set } };
  }

  /** The study that `tune` starts from. */
  untuned() {
    const after = this.after();
    const dropped = this.parameters().filter(({ name }) => this.vary[name] === OFF && !(name in this.inForce("sweep")));
    const held = Object.fromEntries([...dropped, ...this.heldByTune()].map((item) => [item.name, this.startOf(item)]));
    const sweep = Object.fromEntries(Object.entries(after.sweep).filter(([name]) => !(name in held)));
    return { ...after, set: { ...held, ...after.set }, sweep };
  }

  /** For `tune`. */
  varied() {
    return { ...this.untuned(), vary: this.ranges() };
  }
}
