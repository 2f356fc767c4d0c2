// Taking the work elsewhere: downloads, and the command and Python that do the same.

import { save } from "./client.js";
import { make } from "./player.js";

const SUFFIXES = { html: "html", svg: "svg", markdown: "md", latex: "tex" };

async function currentPicture(player) {
  const svg = player.picture.svg.cloneNode(true);
  const style = document.createElementNS(svg.namespaceURI, "style");
  style.textContent = await (await fetch("palette.css")).text();
  for (const shape of svg.querySelectorAll(".hidden")) shape.remove();
  svg.removeAttribute("style");
  svg.dataset.theme = getComputedStyle(document.documentElement).colorScheme;
  svg.prepend(style);
  return new XMLSerializer().serializeToString(svg);
}

export function downloadMenu(page) {
  const { words } = page.course;
  const download = async (format) => {
    menu.open = false;
    const name = `${page.lesson.id.replace("/", "-")}.${SUFFIXES[format]}`;
    if (format === "svg") save(name, await currentPicture(page.players[0]));
    else page.download(format, name);
  };
  const buttons = Object.keys(SUFFIXES).map((format) => make("button", { type: "button", "data-format": format, onclick: () => download(format) }, words[format]));
  const ontoggle = () => (buttons[1].disabled = !page.players[0].picture);
  const menu = make("details", { class: "menu", ontoggle }, make("summary", {}, words.download), make("div", {}, buttons));
  return menu;
}

export function sameElsewhere({ command, python }, fields, settings, words) {
  const block = (text) => {
    const copy = async (event) => {
      await navigator.clipboard.writeText(text);
      event.target.textContent = words.copied;
    };
    return make("div", { class: "snippet" }, make("pre", {}, text), make("button", { type: "button", onclick: copy }, words.copy));
  };
  // Typed or edited text exists only here, so it has to be saved before they can read it.
  const files = fields
    .filter(({ name, kind }) => kind === "file" && settings[name]?.trim())
    .map(({ name }) => [settings[`${name}.name`] || `${name}.txt`, settings[name]])
    .map(([name, text]) => make("button", { type: "button", onclick: () => save(name, `\ufeff${text}`) }, `↓ ${name}`));
  return [make("h3", {}, words.same), block(command), block(python), make("p", { hidden: !files.length }, words.needs, " ", files)];
}
