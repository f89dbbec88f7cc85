"use strict";
// Each element with data-at lists the moves after which it is the one in view.
for (const exhibit of document.querySelectorAll(".exhibit[data-moves]")) {
  const moves = exhibit.dataset.moves.split(" ");
  const last = moves.length - 1;
  const controls = exhibit.querySelector(".controls");
  const beats = [...exhibit.querySelectorAll(".beat")];
  let position = last;

  const goTo = (wanted) => {
    position = Math.max(0, Math.min(last, wanted));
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
  };
  const targets = {
    Home: () => 0,
    ArrowLeft: () => position - 1,
    ArrowRight: () => position + 1,
    End: () => last,
  };

  for (const button of controls.querySelectorAll("button")) {
    button.addEventListener("click", () => goTo(targets[button.dataset.key]()));
  }
  beats.forEach((beat, index) => beat.addEventListener("click", () => goTo(index + 1)));
  exhibit.addEventListener("keydown", (event) => {
    // In a graph or a table, these keys scroll; with a modifier, they are the browser's.
    const isOurs = !event.target.matches(".scroll") && !(event.altKey || event.ctrlKey || event.metaKey);
    if (isOurs && Object.hasOwn(targets, event.key)) {
      event.preventDefault();
      goTo(targets[event.key]());
    }
  });
  controls.hidden = false;
  goTo(last);
}
