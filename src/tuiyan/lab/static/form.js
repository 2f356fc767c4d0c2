// A form built from a lesson's fields. Its values are the strings that lab/settings.py reads.

import { ask } from "./client.js";
import { make } from "./player.js";

const TYPING_PAUSE = 300; // Milliseconds.
let made = 0;

export class Form {
  /** `changed` is called with all the settings whenever the user has changed one. */
  constructor(fields, course, changed) {
    Object.assign(this, { course, changed, settings: {}, rows: new Map() });
    for (const field of fields) this.rows.set(field.name, this.row(field));
    const rows = (advanced) => [...this.rows.values()].filter((row) => row.field.advanced === advanced).map((row) => row.element);
    this.more = make("details", { class: "more", hidden: !rows(true).length }, make("summary", {}, course.words.more), rows(true));
    this.element = make("form", { onsubmit: (event) => event.preventDefault() }, rows(false), this.more);
  }

  row(field) {
    const id = `field-${made++}`;
    const control = this.control(field);
    const error = make("p", { class: "error", role: "alert", id: `${id}-error` });
    const help = field.help && make("p", { class: "help", id: `${id}-help` }, field.help);
    Object.assign(control, { id, name: field.name, title: field.help });
    control.setAttribute("aria-describedby", `${id}-error ${id}-help`);
    control.addEventListener("input", () => this.typed(field, control));
    const label = make("label", { for: id }, field.label);
    const parts = control.type === "checkbox" ? [control, label] : [label, control];
    const row = { field, control, error };
    if (field.kind === "file") parts.push(...this.fileTools(row));
    row.element = make("div", { class: `field is-${field.kind}`, "data-field": field.name }, parts, error, help);
    return row;
  }

  control(field) {
    const { words } = this.course;
    const select = (choices) => make("select", {}, choices.map(([value, text]) => make("option", { value }, text)));
    if (field.kind === "choice") return select([...(field.default === null ? [["", words.default]] : []), ...field.choices]);
    if (field.kind === "switch" && field.optional) return select([["", words.default], ["true", words.on], ["false", words.off]]);
    if (field.kind === "switch") return make("input", { type: "checkbox" });
    if (field.kind === "file") return make("textarea", { rows: 3, wrap: "off", spellcheck: "false", placeholder: words.paste });
    const inputmode = { whole: "numeric", number: "decimal" }[field.kind];
    return make("input", { type: "text", inputmode, placeholder: field.default, autocomplete: "off", spellcheck: "false" });
  }

  fileTools(row) {
    const { words } = this.course;
    const picker = make("input", { type: "file", hidden: true });
    picker.addEventListener("change", async () => {
      if (picker.files.length) await this.upload(row.field.name, picker.files[0]);
      picker.value = "";
    });
    row.fileName = make("span", { class: "file-name" });
    const choose = make("button", { type: "button", onclick: () => picker.click() }, words.choose);
    const clear = make("button", { type: "button", onclick: () => this.setFile(row.field.name, {}) }, words.clear);
    return [picker, make("div", { class: "file-tools" }, choose, clear, row.fileName)];
  }

  typed(field, control) {
    clearTimeout(this.timer);
    const { name } = field;
    if (field.kind === "file" && control.value.length > this.course.limits.editable) return this.upload(name, new File([control.value], `${name}.txt`));
    const value = control.type === "checkbox" ? (control.checked === !!field.default ? "" : `${control.checked}`) : control.value;
    if (control.matches("select, [type=checkbox]")) return this.replace(field, { [name]: value });
    this.settings = { ...this.settings, [name]: value, ...(field.kind === "file" && { [`${name}.upload`]: "" }) };
    this.timer = setTimeout(() => this.changed(this.settings), TYPING_PAUSE);
  }

  /** What belonged to the old file or choice goes with it. */
  replace(field, changes) {
    const old = this.settings[field.name] || this.settings[`${field.name}.upload`];
    const stale = (key) => field.resets.includes(key.split(".")[0]) && (field.kind === "file" ? old : old !== "auto" && (old || field.default !== "auto"));
    this.fill({ ...Object.fromEntries(Object.entries(this.settings).filter(([key]) => !stale(key))), ...changes });
    this.changed(this.settings);
  }

  /** One file goes to the field that it fell on, or else to the first. Several go by their suffixes, then in order. */
  async drop(files, target) {
    const rows = [...this.rows.values()].filter((row) => row.field.kind === "file");
    const suits = (row, file) => row.field.suffixes.some((suffix) => file.name.toLowerCase().replace(/\.gz$/, "").endsWith(suffix));
    const hit = files.length === 1 && rows.find((row) => row.element.contains(target));
    const claimed = new Map(files.length > 1 ? rows.map((row) => [row, files.find((file) => suits(row, file))]) : []);
    const rest = files.filter((file) => ![...claimed.values()].includes(file));
    for (const row of hit ? [hit] : rows) {
      const file = claimed.get(row) ?? rest.shift();
      if (file) await this.upload(row.field.name, file);
    }
  }

  async upload(name, file) {
    const { words, limits, language } = this.course;
    const answer =
      file.size > limits.upload
        ? { error: words.tooLarge }
        : await ask("upload", { name: file.name, language }, { method: "POST", body: file }).catch(() => ({ error: words.offline }));
    if (answer.error) this.blame(name, answer.error);
    else this.setFile(name, answer);
  }

  setFile(field, { text = "", name = "", upload = "" }) {
    this.replace(this.rows.get(field).field, { [field]: text, [`${field}.name`]: name, [`${field}.upload`]: upload });
  }

  fill(settings) {
    clearTimeout(this.timer);
    this.settings = settings;
    for (const [name, { field, control, fileName }] of this.rows) {
      const value = settings[name] ?? "";
      if (control.type === "checkbox") control.checked = value ? value === "true" : !!field.default;
      else if (control.value !== value || field.kind === "choice") control.value = value || (field.kind === "choice" && field.default) || "";
      if (!fileName) continue;
      fileName.textContent = settings[`${name}.name`] ?? "";
      control.rows = Math.min(Math.max(value.trimEnd().split("\n").length, 2), 9);
      control.hidden = !!settings[`${name}.upload`];
    }
  }

  /** Show a message beside one field, and beside no other. Returns whether this form has that field. */
  blame(name, message) {
    for (const [each, { control, error }] of this.rows) {
      error.textContent = each === name ? message : "";
      control.ariaInvalid = each === name;
    }
    const row = this.rows.get(name);
    if (row?.field.advanced) this.more.open = true;
    if (row && !this.element.contains(document.activeElement)) row.error.scrollIntoView({ block: "nearest" });
    return !!row;
  }
}
