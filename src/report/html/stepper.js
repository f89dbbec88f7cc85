"use strict";
// Each element with data-at lists the moves after which it is the one in view.
const steppers = new Map();
for (const exhibit of document.querySelectorAll(".exhibit[data-moves]")) {
  const moves = exhibit.dataset.moves.split(" ");
  const last = moves.length - 1;
  const controls = exhibit.querySelector(".controls");
  const buttons = [...controls.querySelectorAll("button")];
  const beats = [...exhibit.querySelectorAll(".beat")];
  let position = last;
  const targets = {
    Home: () => 0,
    ArrowLeft: () => Math.max(0, position - 1),
    ArrowRight: () => Math.min(last, position + 1),
    End: () => last,
  };

  const goTo = (wanted) => {
    position = wanted;
    for (const part of exhibit.querySelectorAll("[data-at]")) {
      part.classList.toggle("now", part.dataset.at.split(" ").includes(moves[position]));
    }
    beats.forEach((beat, index) => beat.classList.toggle("later", index >= position));
    for (const state of exhibit.querySelectorAll(".state.now")) {
      const frame = state.closest(".scroll");
      const [inner, outer] = [state, frame].map((part) => part.getBoundingClientRect());
      frame.scrollLeft += (inner.left + inner.right - outer.left - outer.right) / 2;
    }
    const words = beats[position - 1]?.querySelectorAll(".words code") ?? [];
    const said = [...words].map((code) => code.textContent).join(" / ");
    controls.querySelector("output").textContent =
      position === 0 ? "At the start" : `Move ${moves[position]} of ${moves[last]}: ${said}`;
    for (const button of buttons) {
      const isIdle = targets[button.dataset.key]() === position;
      // A disabled button would take the keys with it.
      if (isIdle && button === document.activeElement) exhibit.focus({ preventScroll: true });
      button.disabled = isIdle;
    }
  };

  exhibit.tabIndex = -1;
  buttons.forEach((button) => button.addEventListener("click", () => goTo(targets[button.dataset.key]())));
  beats.forEach((beat, index) => beat.addEventListener("click", () => {
    if (!beat.contains(document.activeElement)) exhibit.focus({ preventScroll: true });
    goTo(index + 1);
  }));
  steppers.set(exhibit, (key) => Object.hasOwn(targets, key) && (goTo(targets[key]()), true));
  controls.hidden = false;
  goTo(last);
}

document.addEventListener("keydown", (event) => {
  // In a graph or a table, these keys scroll; with a modifier, they are the browser's.
  if (event.target.matches?.(".scroll") || event.altKey || event.ctrlKey || event.metaKey) return;
  // Outside a dialogue, the arrows step through the one in view, and Home and End move the page.
  const isInView = (exhibit) => event.key.startsWith("Arrow") && exhibit.getBoundingClientRect().bottom > 0;
  const exhibit = event.target.closest?.(".exhibit") ?? [...steppers.keys()].find(isInView);
  if (steppers.get(exhibit)?.(event.key)) event.preventDefault();
});
