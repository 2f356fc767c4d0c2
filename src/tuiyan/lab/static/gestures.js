// Pointer gestures on a picture become edits (lessons/lesson.py, Edit). What an edit means is up to the lesson.

import { make } from "./player.js";

const LEAST_MOVE = 6; // In the drawing's units.
const DRAGS = ["drag", "draw"];
const MOST_POINTS = 4000;

/** `send(edit, isFirst, refused)` gets the whole gesture so far, each time that it grows. */
export function listenForGestures(stage, words, send) {
  let drag = null;
  let hovered = null; // The last point sent, while the pointer stays on a shape that wants it.
  const header = () => stage.closest(".player").querySelector("header");

  const pointAt = (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(stage.querySelector("svg").getScreenCTM().inverse());
    return [Math.round(x * 10) / 10, Math.round(y * 10) / 10];
  };
  const targetAt = (event) => {
    const shape = document.elementFromPoint(event.clientX, event.clientY);
    return stage.contains(shape) ? shape.dataset.target : undefined;
  };

  // A finger on something that can be dragged must not scroll the page.
  stage.addEventListener("touchstart", (event) => DRAGS.includes(event.target.dataset.gesture) && event.preventDefault(), { passive: false });
  stage.addEventListener("pointerdown", (event) => {
    const { gesture, target } = event.target.dataset;
    if (event.button || !event.isPrimary || !DRAGS.includes(gesture)) return;
    event.preventDefault();
    stage.focus({ preventScroll: true });
    stage.setPointerCapture(event.pointerId); // The picture is replaced under the pointer as the drag goes on.
    header().style.height = `${header().offsetHeight}px`; // A longer answer must not move the picture mid-drag.
    drag = { followsPoints: gesture === "draw", targets: [target], points: [pointAt(event)] };
    send({ targets: [target], points: [...drag.points] }, true);
  });
  stage.addEventListener("pointermove", (event) => {
    const isOver = !drag && event.target.dataset.gesture === "hover";
    if (isOver && String(pointAt(event)) !== hovered) send({ targets: [event.target.dataset.target], points: [pointAt(event)] }, !hovered);
    hovered = isOver ? String(pointAt(event)) : null;
    if (!drag || drag.points.length >= MOST_POINTS) return;
    const [target, point, before] = [targetAt(event), pointAt(event), drag.points.at(-1)];
    const isNewTarget = target && target !== drag.targets.at(-1);
    if (!isNewTarget && !(drag.followsPoints && Math.hypot(point[0] - before[0], point[1] - before[1]) >= LEAST_MOVE)) return;
    if (isNewTarget) drag.targets.push(target);
    drag.points.push(point);
    send({ targets: [...drag.targets], points: [...drag.points] }, false);
  });
  for (const ending of ["pointerup", "pointercancel"]) stage.addEventListener(ending, () => ((drag = null), (header().style.height = "")));

  stage.addEventListener("pointerleave", () => (hovered = null));

  stage.addEventListener("click", (event) => {
    const { gesture, target } = event.target.dataset;
    if (gesture === "click" || gesture === "hover") send({ targets: [target], points: [pointAt(event)] }, true);
    if (gesture === "type") askForValue(event.target, words, (value, refused) => send({ targets: [target], value }, true, refused));
  });
}

function askForValue(shape, words, accept, typed = null, error = "") {
  const old = shape.textContent.split("=").at(-1);
  const input = make("input", { value: typed ?? old, "aria-label": words.newValue });
  const editor = make("div", { class: "inline-value" }, input, make("p", { class: "error", role: "alert" }, error));
  const box = shape.getBoundingClientRect();
  Object.assign(editor.style, { left: `${box.left + box.width / 2 + scrollX}px`, top: `${box.top + scrollY - 8}px` });
  const leaving = new AbortController();
  const close = (isKept) => {
    leaving.abort();
    editor.remove();
    const { value } = input;
    if (isKept && value.trim() && value !== old && value !== typed) accept(value, (message) => askForValue(shape, words, accept, value, message));
  };
  input.addEventListener("keydown", ({ key }) => (key === "Escape" || key === "Enter") && close(key === "Enter"));
  input.addEventListener("blur", () => close(true), leaving);
  addEventListener("popstate", () => close(false), leaving);
  document.body.append(editor);
  input.focus();
  input.select();
}
