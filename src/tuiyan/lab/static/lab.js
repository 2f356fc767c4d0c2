// The frame of the lab: which page is open, in which language and theme.

import { readAddress, spellAddress } from "./address.js";
import { ask } from "./client.js";
import { LessonPage } from "./lesson.js";
import { listenToKeys, make, parse } from "./player.js";

const LANGUAGES = { en: "English", "zh-Hans": "简体中文", "zh-Hant": "繁體中文" };
const root = document.documentElement;
let course = null;
let page = null;
let isUsingKeys = false;

/** Two at a time, and only while the page is open: some take seconds, and must not hold up a lesson that is opened. */
async function fillThumbnails(waiting) {
  while (waiting.length) {
    const [id, picture] = waiting.shift();
    await ask(`picture/${id}`, { language: course.language }).then(({ svg }) => picture.append(parse(svg)), () => {});
    if (!picture.isConnected) return;
  }
}

function homePage() {
  const waiting = [];
  const card = (lesson) => {
    const picture = make("div", { class: "thumbnail", "aria-hidden": "true" });
    waiting.push([lesson.id, picture]);
    const href = spellAddress({ lesson: lesson.id, view: { lang: course.language } });
    return make("a", { class: "card", href }, picture, make("h3", {}, lesson.title), make("p", {}, lesson.summary));
  };
  const chapter = ({ title, lessons }, index) => make("section", {}, make("h2", {}, make("span", {}, `${index + 1}`), title), make("div", { class: "cards" }, lessons.map(card)));
  const home = make("main", { class: "home" }, make("h1", {}, course.words.tagline), course.chapters.map(chapter));
  fillThumbnails(waiting);
  fillThumbnails(waiting);
  return home;
}

function topBar() {
  const { words, language } = course;
  const switchLanguage = (event) => {
    const state = page?.address() ?? { view: {} };
    localStorage.language = state.view.lang = event.target.value;
    history.replaceState(null, "", spellAddress(state));
    navigate(page?.lesson.example).then(() => isUsingKeys && document.querySelector(".language").focus());
  };
  const switchTheme = () => (localStorage.theme = root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark");
  const options = Object.entries(LANGUAGES).map(([value, name]) => make("option", { value, selected: value === language }, name));
  return make(
    "nav",
    {},
    make("a", { class: "brand", href: spellAddress({ view: { lang: language } }), title: words.course }, make("img", { src: "icon.svg", alt: "" }), "tuiyan 推演"),
    make(page ? "h1" : "span", { class: "place" }, page?.lesson.title),
    page?.tools,
    make("select", { class: "language", "aria-label": words.language, onchange: switchLanguage }, options),
    make("button", { type: "button", class: "theme", title: words.theme, "aria-label": words.theme, onclick: switchTheme }, "◐"),
  );
}

/** Settings that still equal `oldExample` are taken from the example in the new language. */
async function navigate(oldExample = {}) {
  const language = [readAddress().view.lang, course?.language, localStorage.language].find((each) => Object.hasOwn(LANGUAGES, each)) ?? "";
  const isSameLanguage = course?.language === language;
  if (!isSameLanguage) course = await ask("course", { language }).catch(() => course);
  const address = readAddress();
  const lesson = course.chapters.flatMap((chapter) => chapter.lessons).find((each) => each.id === address.lesson);
  if (!lesson || lesson !== page?.lesson) {
    page?.close();
    page = lesson ? new LessonPage(course, lesson) : null;
    root.lang = course.language;
    document.title = `${lesson ? `${lesson.title} · ` : ""}tuiyan 推演`;
    document.body.replaceChildren(topBar(), page?.element ?? homePage());
    if (isSameLanguage) scrollTo(0, 0);
  }
  for (const [key, value] of Object.entries(oldExample)) if (address.settings?.[key] === value) address.settings[key] = lesson.example[key];
  page?.open(address);
}

if (localStorage.theme) root.dataset.theme = localStorage.theme;
listenToKeys(() => page?.leader);
for (const kind of ["keydown", "pointerdown"]) addEventListener(kind, () => (isUsingKeys = kind === "keydown"), true);
addEventListener("popstate", () => navigate());
addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
});
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  page?.form.drop([...event.dataTransfer.files], event.target);
});
navigate();
