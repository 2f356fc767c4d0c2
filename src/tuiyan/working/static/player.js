// Plays a working (see render/script.py). It holds no algorithm: everything it shows was worked out in Python.

const SPEEDS = [0.5, 1, 2, 4, 8, 16, 60, 250, 1000]; // Steps a second.
const ROWS_SHOWN = 80;
const NARROW = 820; // Pixels.
const LARGEST_SCALE = 1.6;
const PICTURE_SHARE = 0.6; // Of the player's width, when the narration stands beside it.
const ICONS = {
  first: "M6 5h2v14H6zM19 5v14L9 12z",
  back: "M15 5l1.5 1.5L11 12l5.5 5.5L15 19l-7-7z",
  play: "M7 4l13 8-13 8z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  forward: "M9 5L7.5 6.5 13 12l-5.5 5.5L9 19l7-7z",
  last: "M16 5h2v14h-2zM5 5v14l10-7z",
};
const TOKENS = /("""[^]*?(?:"""|$)|#.*)|\b(def|if|elif|else|for|while|in|not|and|or|is|return|continue|break|yield)\b/g;

/** An element. Children that are strings become text, never markup. */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

/** Markup that Python made and escaped. */
export function parse(markup) {
  const template = make("template");
  template.innerHTML = markup;
  return template.content.firstElementChild;
}

/** How many of the ascending steps are at or before this one. */
function passed(steps, step) {
  let low = 0;
  for (let high = steps.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (steps[middle] <= step) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Scroll a pane, and not the page, so that an element in it can be seen. */
function reveal(pane, element, sideways = false) {
  const outer = pane.getBoundingClientRect();
  const inner = element.getBoundingClientRect();
  if (inner.top < outer.top + 30 || inner.bottom > outer.bottom)
    pane.scrollTop += Math.min((inner.top + inner.bottom - outer.top - outer.bottom) / 2, inner.top - outer.top - 30);
  if (sideways && (inner.left < outer.left || inner.right > outer.right))
    pane.scrollLeft += (inner.left + inner.right - outer.left - outer.right) / 2;
}

/** Whether a reply is what was asked for, allowing for fractions, rounding, case and punctuation. */
function agrees(typed, asked) {
  const [given, wanted] = [typed, asked].map((text) => text.normalize("NFKC").toLowerCase().replaceAll("−", "-").replace("%", "/100"));
  const [a, b] = [given, wanted].map((text) => text.split("/").map(Number).reduce((top, bottom) => top / bottom));
  const bare = (text) => text.replace(/[\s,、()[\]]+/g, " ").trim();
  return bare(given) === bare(wanted) || Math.abs(a - b) <= (Number.isInteger(b) ? 0 : Math.min(0.005, Math.abs(b) / 20));
}

class Picture {
  constructor(scene) {
    this.scene = scene;
    this.svg = parse(scene.svg);
    this.svg.setAttribute("aria-label", scene.title);
    const { width, height } = this.svg.viewBox.baseVal;
    Object.assign(this.svg.style, {
      minWidth: `${width * scene.leastScale}px`,
      minHeight: `${height * scene.leastScale}px`,
      maxWidth: `${width * LARGEST_SCALE}px`,
      maxHeight: `${height * LARGEST_SCALE}px`,
    });
    const shapes = [...this.svg.children];
    const track = (write) => ([shape, steps, values]) => ({ shape: shapes[shape], steps, values, write, shown: steps.length });
    this.tracks = [
      ...scene.looks.map(track((shape, look) => shape.setAttribute("class", look))),
      ...scene.texts.map(track((shape, text) => (shape.textContent = text))),
    ];
  }

  show(step) {
    for (const track of this.tracks) {
      const count = passed(track.steps, step);
      if (count !== track.shown) track.write(track.shape, track.values[(track.shown = count) - 1]);
    }
  }

  /** Long and low, as a bushy tree is, and too long for so many pixels even at its smallest. */
  isStripWiderThan(pixels) {
    const { width, height } = this.svg.viewBox.baseVal;
    return width * this.scene.leastScale > pixels && width > 3 * height;
  }

  legend() {
    const swatch = (look) => parse(`<svg class="scene" viewBox="0 0 18 18"><rect class="${look}" x="2" y="2" width="14" height="14" rx="4"/></svg>`);
    return this.scene.legend.map(([look, text]) => make("span", {}, swatch(look), text));
  }
}

/** A table as it stands at a step. A long one shows only its latest rows. */
function tableAt(table, step, hasCaption = false) {
  const end = passed(table.appears, step);
  const first = table.appears[end - 1] < 0 ? 0 : Math.max(0, end - ROWS_SHOWN);
  const rows = table.rows.slice(first, end).map((cells, offset) => {
    const row = make("tr");
    row.changed = table.appears[first + offset];
    for (const cell of cells) {
      const count = typeof cell === "string" ? 0 : passed(cell[0], step);
      const text = count ? cell[1][count - 1] : cell;
      if (count) row.changed = Math.max(row.changed, cell[0][count - 1]);
      row.append(make("td", { class: text.length < 16 && "short" }, text));
    }
    return row;
  });
  const latest = Math.max(0, ...rows.map((row) => row.changed));
  for (const row of rows) row.classList.toggle("now", row.changed === latest);
  const headings = table.headings.map((heading) => make("th", { scope: "col" }, heading));
  return make("table", { "aria-label": table.title }, hasCaption ? make("caption", {}, table.title) : [], make("thead", {}, make("tr", {}, headings)), make("tbody", {}, rows));
}

function sourceLines(code) {
  const lines = [make("code")];
  const add = (text, kind) =>
    text.split("\n").forEach((part, index) => {
      if (index) lines.push(make("code"));
      lines.at(-1).append(kind ? make("span", { class: kind }, part) : part);
    });
  const text = code.lines.join("\n");
  let end = 0;
  for (const match of text.matchAll(TOKENS)) {
    add(text.slice(end, match.index));
    add(match[0], match[1] ? "comment" : "keyword");
    end = match.index + match[0].length;
  }
  add(text.slice(end));
  lines.forEach((line, index) => {
    line.dataset.line = code.first + index;
    line.classList.toggle("recording", code.lines[index].trimStart().startsWith("recorder."));
  });
  return lines;
}

export class Player {
  /** `root` gets a "step" event whenever the step changes. */
  constructor(root) {
    this.root = root;
    this.step = 0;
    this.speed = 2;
    this.tab = 0;
    this.frame = null;
    const part = (name, tag = "div", attributes = {}) => (this[name] = make(tag, { class: name, ...attributes }));
    const button = (name, act) => make("button", { type: "button", "data-act": name, onclick: act });
    this.buttons = [
      button("first", () => this.jump(0)),
      button("back", () => this.jump(this.step - 1)),
      button("play", () => this.toggle()),
      button("forward", () => this.forward()),
      button("last", () => this.jump(Infinity)),
    ];
    part("scrubber", "input", { type: "range", min: 0, oninput: () => this.jump(+this.scrubber.value) });
    part("speeds", "select", { onchange: () => (this.speed = this.speeds.selectedIndex) });
    this.speeds.append(...SPEEDS.map((speed, index) => make("option", { selected: index === this.speed }, `×${speed / 2}`)));
    part("practice", "button", { type: "button", "aria-pressed": "false", onclick: () => this.practise() });
    part("reply", "input", { autocomplete: "off", onkeydown: ({ key, isComposing }) => key === "Enter" && !isComposing && this.answerQuestion() });
    part("question", "label", { hidden: true }).append(part("prompt", "span"), this.reply);
    root.classList.add("player");
    new ResizeObserver(() => requestAnimationFrame(() => this.fit())).observe(root);
    root.append(
      make("header", {}, part("heading", "h2"), part("answer")),
      make("section", { class: "pictures" }, make("div", { class: "bar" }, part("tabs"), part("legend")), part("stage", "div", { tabindex: 0 })),
      make("section", { class: "source" }, part("file"), part("code", "pre", { tabindex: 0 })),
      make("section", { class: "narration" }, part("sentence", "p", { "aria-live": "polite" }), part("formulas"), this.question, part("verdict", "p", { role: "status" })),
      (this.controls = make("section", { class: "controls" }, this.buttons, this.scrubber, part("counter", "output"), this.speeds, this.practice)),
      part("tables", "section", { tabindex: 0 }),
      part("results"),
      part("conventions", "footer"),
    );
  }

  get last() {
    return Math.max(0, this.working.steps.length - 1);
  }

  get picture() {
    return this.pictures[this.tab];
  }

  fit() {
    const room = this.root.clientWidth || innerWidth;
    this.root.classList.toggle("stacked", room < NARROW);
    this.root.classList.toggle("wide", room >= NARROW && Boolean(this.working?.code && this.pictures?.[this.tab]?.isStripWiderThan(room * PICTURE_SHARE)));
  }

  /** Show another working: by default at its end, solved. */
  load(working, step = Infinity) {
    this.working = working;
    const { words } = working;
    this.pause();
    for (const name of ["steps", "scenes", "tables"]) this.root.classList.toggle(`no-${name}`, !working[name].length);
    this.root.classList.toggle("no-code", !working.code);
    this.root.classList.toggle("many-formulas", working.steps.some(([, , formulas]) => formulas.length > 2));
    this.heading.textContent = working.title;
    this.answer.replaceChildren(...working.answer.map((part) => (part.rows ? make("div", { class: "scrolls" }, tableAt(part, 0)) : make("p", {}, part))));
    this.results.replaceChildren(...working.results.map((table) => make("div", { class: "scrolls" }, tableAt(table, 0, true))));
    const notes = working.conventions.map((text) => make("li", {}, text));
    this.conventions.replaceChildren(
      ...(notes.length ? [make("h3", {}, words.conventions), make("ul", {}, notes)] : []),
      make("p", { class: "keys" }, words.keys),
    );
    this.templates = working.formulas.map(parse);
    this.file.textContent = working.code?.file ?? "";
    this.lines = working.code ? sourceLines(working.code) : [];
    this.code.replaceChildren(...this.lines);
    this.scrubber.max = this.last;
    this.scrubber.ariaLabel = words.step;
    this.practice.textContent = words.practice;
    this.speeds.title = this.speeds.ariaLabel = words.speed;
    this.pictures = [];
    this.tabs.replaceChildren(...working.scenes.map((scene, tab) => make("button", { type: "button", onclick: () => this.open(tab) }, scene.title)));
    this.step = Math.max(0, Math.min(step, this.last));
    this.open(this.tab < working.scenes.length ? this.tab : 0);
  }

  open(tab) {
    this.tab = tab;
    const scene = this.working.scenes[tab];
    if (scene) this.pictures[tab] ??= new Picture(scene);
    [...this.tabs.children].forEach((button, index) => (button.ariaPressed = index === tab));
    this.stage.replaceChildren(this.picture?.svg ?? "");
    this.legend.replaceChildren(...(this.picture?.legend() ?? []));
    this.fit();
    this.show(this.step);
  }

  show(step) {
    this.step = step = Math.max(0, Math.min(step, this.last));
    const [sentence, , formulas] = this.working.steps[step] ?? ["", null, []];
    const line = this.working.steps.findLast((each, index) => index <= step && each[1])?.[1];
    this.question.hidden = true;
    this.verdict.textContent = "";
    this.sentence.textContent = sentence;
    this.formulas.replaceChildren(...formulas.map((formula) => this.filled(...formula)));
    this.scrubber.value = step;
    this.counter.textContent = `${step + 1} / ${this.last + 1}`;
    this.picture?.show(step);
    this.tables.replaceChildren(...this.working.tables.map((table, _, all) => tableAt(table, step, all.length > 1)));
    for (const each of this.lines) each.classList.toggle("now", +each.dataset.line === line);
    const focus = this.stage.querySelector("rect.current") ?? [...this.stage.querySelectorAll("rect.path")].at(-1);
    if (focus) reveal(this.stage, focus, true);
    for (const pane of [this.tables, this.code]) {
      const now = pane.querySelector(".now");
      if (now) reveal(pane, now);
    }
    this.root.dispatchEvent(new Event("step"));
  }

  /** In practice the answer is hidden, and each step is asked for before it is shown. */
  practise() {
    this.practice.ariaPressed = this.root.classList.toggle("practising");
    this.jump(this.step === this.last && this.root.matches(".practising") ? 0 : this.step);
    if (this.root.matches(".practising")) this.forward();
  }

  forward(stride = 1) {
    if (!this.root.matches(".practising") || this.step === this.last) return this.jump(this.step + stride);
    this.pause();
    const [sentence, , formulas, asked] = this.working.steps[this.step + 1];
    const isResult = formulas.some((each) => each.at(-1) === asked);
    const hide = (text) => text.split(new RegExp(`(?<![\\w.])${asked.replace(/[^\p{L}\p{N} ]/gu, "\\$&")}(?!\\w|\\.\\d)`)).join("▢");
    this.sentence.textContent = asked ? hide(sentence) : "";
    this.formulas.replaceChildren(...(isResult ? formulas : []).map((each) => this.filled(...each.with(-1, each.at(-1) === asked ? "▢" : each.at(-1)))));
    this.prompt.textContent = this.working.words[asked ? "ask" : "guess"];
    this.question.hidden = false;
    this.reply.value = this.verdict.textContent = "";
    this.reply.focus({ preventScroll: true });
    reveal(this.question.parentElement, this.question);
  }

  answerQuestion() {
    const [typed, asked] = [this.reply.value.trim(), this.working.steps[this.step + 1][3]];
    if (typed && asked && !agrees(typed, asked)) {
      this.verdict.textContent = this.working.words.wrong;
      return reveal(this.verdict.parentElement, this.verdict);
    }
    this.jump(this.step + 1);
    this.verdict.textContent = typed && asked ? this.working.words.right : "";
    this.buttons[3].focus({ preventScroll: true });
  }

  filled(template, ...values) {
    const math = this.templates[template].cloneNode(true);
    const slots = [...math.querySelectorAll("mtext")].filter((slot) => slot.textContent === "?");
    slots.forEach((slot, index) => (slot.textContent = values[index]));
    return math;
  }

  jump(step) {
    this.pause();
    this.show(step);
  }

  toggle() {
    if (this.frame !== null) return this.pause();
    if (this.step >= this.last) this.show(0);
    let before = performance.now();
    let owed = 0;
    const advance = (now) => {
      owed += (Math.min(Math.max(now - before, 0), 250) / 1000) * SPEEDS[this.speed];
      before = now;
      if (owed >= 1) this.show(this.step + Math.floor(owed));
      owed %= 1;
      if (this.step >= this.last) this.pause();
      else this.frame = requestAnimationFrame(advance);
    };
    this.frame = requestAnimationFrame(advance);
    this.label();
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    this.label();
  }

  faster(change) {
    this.speeds.selectedIndex = this.speed = Math.max(0, Math.min(this.speed + change, SPEEDS.length - 1));
  }

  label() {
    this.sentence.ariaLive = this.frame === null ? "polite" : "off";
    for (const button of this.buttons) {
      const name = button.dataset.act === "play" && this.frame !== null ? "pause" : button.dataset.act;
      button.title = button.ariaLabel = this.working.words[name];
      if (button.dataset.icon !== name) button.replaceChildren(parse(`<svg viewBox="0 0 24 24"><path d="${ICONS[name]}"/></svg>`));
      button.dataset.icon = name;
    }
  }
}

/** Send the keys to whichever player `current()` gives, except while the user is typing. */
export function listenToKeys(current) {
  document.addEventListener("keydown", (event) => {
    const player = current();
    const isTyping = event.target.matches("textarea, select, input:not([type=range])");
    const isPressing = event.key === " " && event.target.matches("button:not([data-act]), summary, a");
    if (!player?.working || isTyping || isPressing || event.ctrlKey || event.metaKey || event.altKey) return;
    const stride = event.shiftKey ? 10 : 1;
    const act = {
      " ": () => player.toggle(),
      ArrowLeft: () => player.jump(player.step - stride),
      ArrowRight: () => player.forward(stride),
      Home: () => player.jump(0),
      End: () => player.jump(Infinity),
      "+": () => player.faster(1),
      "=": () => player.faster(1),
      "-": () => player.faster(-1),
    }[event.key];
    if (!act) return;
    event.preventDefault();
    act();
  });
  // Firefox presses a focused button when Space comes up, which would undo what it did going down.
  document.addEventListener("keyup", (event) => event.key === " " && event.target.matches("[data-act]") && event.preventDefault());
}
