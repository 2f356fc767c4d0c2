// A lesson's page: its form, one or two players, and the requests that keep them up to date.

import { writeAddress } from "./address.js";
import { run, save } from "./client.js";
import { downloadMenu, sameElsewhere } from "./exports.js";
import { Form } from "./form.js";
import { listenForGestures } from "./gestures.js";
import { make, Player } from "./player.js";

const SLOW = 350; // Milliseconds after which work is shown as going on, and a newer edit no longer waits for it.

export class LessonPage {
  constructor(course, lesson) {
    Object.assign(this, { course, lesson, active: null, waiting: null, rival: null });
    const { words } = course;
    const button = (text, onclick, more) => make("button", { type: "button", onclick, ...more }, text);
    this.form = new Form(lesson.fields, course, (settings) => this.change({ settings }));
    this.rivalForm = new Form(lesson.fields.filter((field) => field.perSide), course, (rival) => this.change({ rival }));
    this.players = [0, 1].map(() => new Player(make("div")));
    for (const player of this.players) {
      listenForGestures(player.stage, words, (...gesture) => this.edit(...gesture));
      player.root.addEventListener("step", () => this.stepped(player));
      player.tabs.addEventListener("click", () => this.rival && this.players.forEach((each) => each.working?.scenes[player.tab] && each.open(player.tab)));
    }
    this.sideBySide = button(words.sideBySide, () => this.change({ rival: this.rival ? null : lesson.rival }), { hidden: !this.rivalForm.rows.size });
    const showSettings = button(words.settings, () => (showSettings.ariaPressed = !this.element.classList.toggle("no-settings")), { "aria-pressed": "true", class: "wide-only" });
    this.tools = [showSettings, this.sideBySide, downloadMenu(this)];
    this.rivalSettings = make("section", { class: "rival" }, make("h3", {}, words.rightSide), this.rivalForm.element);
    this.status = make("div", { class: "status", role: "status", hidden: true });
    this.sharedControls = make("div", { class: "shared-controls" });
    this.same = make("section", { class: "same" });
    this.element = make(
      "main",
      { class: "lesson" },
      make("p", { class: "idea" }, lesson.idea),
      make("p", { class: "try" }, make("strong", {}, words.try), " ", lesson.toTry),
      make("aside", { "aria-label": words.settings }, this.form.element, this.rivalSettings, button(words.reset, () => this.change({ settings: lesson.example }), { class: "reset" })),
      make("div", { class: "work" }, this.sharedControls, make("div", { class: "players" }, this.players.map((player) => player.root)), this.same),
      this.status,
    );
  }

  /** The player that the controls and keys drive: of two, the one with more steps. */
  get leader() {
    const [left, right] = this.players;
    return this.rival && left.working && right.working && right.last > left.last ? right : left;
  }

  request() {
    return { lesson: this.lesson.id, language: this.course.language, settings: this.settings, rival: this.rival };
  }

  address() {
    const { step, working } = this.leader;
    const view = { lang: this.course.language, step: working && step < this.leader.last ? step + 1 : "end", tab: this.players[0].tab };
    return { lesson: this.lesson.id, settings: this.settings, rival: this.rival, view };
  }

  open({ settings, rival, view }) {
    this.adopt({ settings: settings ?? this.lesson.example, rival });
    this.form.more.open ||= this.lesson.fields.some((field) => field.advanced && field.kind !== "file" && this.settings[field.name]);
    for (const player of this.players) player.tab = Math.max(0, parseInt(view.tab) || 0);
    this.solve(this.request(), parseInt(view.step) - 1);
  }

  close() {
    this.waiting = null;
    this.active?.abort();
    this.isClosed = true;
    for (const player of this.players) if (player.working) player.pause();
  }

  adopt(changes) {
    Object.assign(this, changes);
    if (this.form.settings !== this.settings) this.form.fill(this.settings);
    if (this.rivalForm.settings !== this.rival) this.rivalForm.fill(this.rival ?? {});
    this.sideBySide.ariaPressed = !!this.rival;
    this.rivalSettings.hidden = this.players[1].root.hidden = !this.rival;
    this.element.classList.toggle("two", !!this.rival);
  }

  /** What has been typed, but is still waiting for a pause. */
  takeTyping() {
    this.settings = this.form.settings;
    this.rival &&= this.rivalForm.settings;
    for (const form of [this.form, this.rivalForm]) clearTimeout(form.timer);
  }

  change(changes) {
    if (this.isClosed) return;
    this.takeTyping();
    this.adopt(changes);
    writeAddress(this.address(), true);
    this.waiting = null;
    this.solve(this.request());
  }

  /** Edits are sent one at a time. While one is out, only the latest state of a drag is kept. */
  edit(edit, isFirst, refused) {
    if (isFirst) this.takeTyping();
    if (isFirst) this.gesture = { settings: null, isInHistory: false, refused };
    this.waiting ??= [];
    if (this.waiting.at(-1)?.gesture === this.gesture) this.waiting.pop();
    this.waiting.push({ edit, gesture: this.gesture });
    if (!this.active || this.active.isSlow) this.sendWaiting();
  }

  sendWaiting() {
    const { edit, gesture } = this.waiting?.shift() ?? {};
    if (!edit) return;
    gesture.settings ??= this.settings;
    this.solve({ ...this.request(), settings: gesture.settings, edit }, NaN, gesture);
  }

  download(format, fileName) {
    if (this.active && !this.active.fileName) this.dimUnsolved();
    this.solve({ ...this.request(), download: format });
    this.active.fileName = fileName;
  }

  dimUnsolved() {
    for (const player of this.players.slice(this.active.side ?? 0)) player.root.classList.toggle("stale", !player.isPartial);
  }

  async solve(request, step = NaN, gesture = null) {
    this.active?.abort();
    const active = (this.active = new AbortController());
    for (const player of this.players) player.isPartial = false;
    const timer = setTimeout(() => this.active === active && this.slow(active), SLOW);
    this.element.ariaBusy = true;
    this.status.hidden = true;
    try {
      for await (const message of run(request, active.signal)) {
        if (active.signal.aborted) break;
        this.receive(message, Number.isNaN(step) ? Infinity : step, gesture);
      }
      if (!active.signal.aborted && this.status.querySelector("progress")) this.status.hidden = true;
    } catch (error) {
      if (!active.signal.aborted) this.fail({ error: this.course.words.offline });
      if (!["AbortError", "TypeError", "SyntaxError"].includes(error.name)) throw error;
    } finally {
      clearTimeout(timer);
      if (this.active === active) {
        this.active = null;
        this.element.ariaBusy = false;
        this.sendWaiting();
      }
    }
  }

  slow(active) {
    active.isSlow = true;
    if (this.waiting?.length) return this.sendWaiting();
    if (!active.fileName) this.dimUnsolved();
    if (this.status.hidden) this.progress({ progress: this.course.words.working, fraction: null });
  }

  receive(message, step, gesture) {
    if (message.error) return gesture?.refused && !gesture.isInHistory ? gesture.refused(message.error) : this.fail(message);
    if (message.document) save(this.active.fileName, message.document);
    if (message.progress) this.progress(message);
    if (message.changes && !this.active.fileName) this.adopt({ settings: { ...this.form.settings, ...message.changes } });
    if (message.partial && !this.active.fileName) this.display(Object.assign(this.players[this.active.side ?? 0], { isPartial: true }), message.partial, Infinity);
    if (message.settings && JSON.stringify(message.settings) !== JSON.stringify(this.settings)) {
      this.adopt({ settings: message.settings });
      writeAddress(this.address(), !gesture.isInHistory);
      gesture.isInHistory = true;
    }
    if (!message.working) return;
    this.active.side = 1; // Any partial result from now on is the right side's.
    for (const form of [this.form, this.rivalForm]) form.blame(null);
    this.display(this.players[message.side], message.working, step);
    if (message.command) this.same.replaceChildren(...sameElsewhere(message, this.lesson.fields, this.settings, this.course.words));
  }

  display(player, working, step) {
    player.root.classList.remove("stale");
    this.isLoading = true;
    player.load(working, step);
    for (const each of this.players) {
      if (each.working) each.pause();
      const home = this.rival && each === this.leader && each.working.steps.length ? this.sharedControls : each.root;
      if (each.controls.parentNode !== home) home.append(each.controls);
    }
    this.isLoading = false;
    writeAddress(this.address());
  }

  stepped(player) {
    if (this.isLoading || this.isClosed) return;
    const other = this.players.find((each) => each !== player);
    if (this.rival && player === this.leader && other.working) other.show(player.step);
    writeAddress(this.address());
  }

  progress({ progress, fraction }) {
    const { words } = this.course;
    const cancel = () => {
      this.waiting = null;
      this.active?.abort();
      this.notify("", words.cancelled, make("button", { type: "button", onclick: () => this.change({}) }, words.again));
    };
    // The button stays the same element, or a click that spans two reports would be lost.
    if (this.status.hidden || !this.status.querySelector("progress")) this.notify("", make("span"), make("progress"), make("button", { type: "button", onclick: cancel }, words.cancel));
    const [text, bar] = this.status.children;
    text.textContent = progress;
    if (fraction === null) bar.removeAttribute("value");
    else bar.value = fraction;
  }

  fail({ error, field, side = 0 }) {
    for (const player of this.players.slice(side)) player.root.classList.add("stale");
    this.rivalForm.blame(null);
    const isBeside = (side && this.rivalForm.blame(field, error)) || this.form.blame(field, error);
    if (isBeside && this.form.element.offsetParent) this.status.hidden = true;
    else this.notify("failed", error);
  }

  notify(kind, ...parts) {
    this.status.className = `status ${kind}`;
    this.status.hidden = false;
    this.status.replaceChildren(...parts);
  }
}
