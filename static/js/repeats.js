// One intent, one write: the second click of a double click, and the repeats of a held key, do nothing.
// This is no module, so that it listens before a new page can be clicked.

{
  const DOUBLE_MILLISECONDS = 500;
  const DOUBLE_PIXELS = { touch: 32, mouse: 8 };
  const WRITERS = "button[hx-post], [data-bulk-action], .offers button, #toast-action";
  const MOVING_KEYS = /^(Arrow.*|Page.*|Home|End|Tab|j|k)$/;

  const timeOf = (event) => performance.timeOrigin + event.timeStamp;

  function writes(target) {
    const button = target.closest("button");
    return Boolean(button?.matches(WRITERS) || (button?.type === "submit" && button.form?.getAttribute("method") === "post"));
  }

  function swallow(event) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  // The first click is kept in the tab's storage, since it may have led to this page.
  function isSecondClick(event) {
    const first = JSON.parse(sessionStorage.getItem("last click"));
    const click = { time: timeOf(event), x: event.clientX, y: event.clientY, writes: writes(event.target) };
    const isNear = first && Math.hypot(click.x - first.x, click.y - first.y) <= (DOUBLE_PIXELS[event.pointerType] ?? DOUBLE_PIXELS.touch);
    const isSoon = first && (Math.abs(click.time - first.time) < DOUBLE_MILLISECONDS || event.detail > 1);
    const isSecond = isNear && isSoon && (first.writes || click.writes);
    sessionStorage.setItem("last click", JSON.stringify({ ...click, writes: click.writes || isSecond }));
    return isSecond;
  }

  let pressed;

  // A form that fills itself in again after a save must not take a second Enter either.
  function isSecondPress(event) {
    const [first, address] = [pressed, event.target.form?.getAttribute("action")];
    pressed = address && writes(event.target) && { time: timeOf(event), address };
    return first && pressed && first.address === address && pressed.time - first.time < DOUBLE_MILLISECONDS;
  }

  addEventListener("click", (event) => {
    if (event.isTrusted && (event.detail ? isSecondClick(event) : isSecondPress(event))) swallow(event);
  }, true);

  addEventListener("input", () => (pressed = undefined), true);

  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (key !== "Enter" && key !== " ") {
      pressed = undefined;
      sessionStorage.removeItem("last click");
    }
    if (!event.repeat || MOVING_KEYS.test(key)) return;
    const isTyping = target.matches("textarea") || (key !== "Enter" && target.matches("input:not([type=checkbox], [type=radio]), select"));
    const isScrolling = key === " " && !target.matches("button, input");
    if (!isTyping && !isScrolling) swallow(event);
  }, true);
}
