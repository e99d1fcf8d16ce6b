// The calendar of a date field. What is typed is read by the server; here it only decides where the calendar opens.

const { datePattern } = document.documentElement.dataset;
const hasMouse = matchMedia("(pointer: fine)");
const isCalendar = (target) => target.matches?.(".calendar input");
const fieldOf = (calendar) => calendar.closest(".date-field").firstElementChild;

export function isoDate(text) {
  const numbers = text.match(/\d+/g) ?? [];
  const order = numbers[0]?.length === 4 ? ["YYYY", "MM", "DD"] : datePattern.match(/\w+/g);
  const part = (name, padding) => numbers[order.indexOf(name)]?.padStart(name.length, padding);
  const date = `${part("YYYY", "20")}-${part("MM", "0")}-${part("DD", "0")}`;
  return /^\d{4}-\d\d-\d\d$/.test(date) ? date : "";
}

export function typedDate(iso) {
  const [year, month, day] = iso.split("-");
  return year && datePattern.replace("YYYY", year).replace("MM", month).replace("DD", day);
}

function prepare(calendar) {
  calendar.value = isoDate(fieldOf(calendar).value);
}

// A phone opens the calendar when its field gets the focus. With a mouse, the focus stays where one can type.
document.addEventListener("pointerdown", ({ target }) => isCalendar(target) && prepare(target));

document.addEventListener("mousedown", (event) => {
  if (!isCalendar(event.target) || !hasMouse.matches) return;
  event.preventDefault();
  fieldOf(event.target).focus();
});

document.addEventListener("click", ({ target }) => isCalendar(target) && target.showPicker());

document.addEventListener("keydown", (event) => {
  const calendar = event.altKey && event.key === "ArrowDown" && event.target.closest(".date-field")?.querySelector(".calendar input");
  if (!calendar) return;
  event.preventDefault();
  prepare(calendar);
  calendar.showPicker();
});

// While capturing, so that the page hears of the typed field alone.
function passOn(event) {
  if (!isCalendar(event.target)) return;
  event.stopPropagation();
  const field = fieldOf(event.target);
  field.value = typedDate(event.target.value);
  field.dispatchEvent(new Event(event.type, { bubbles: true }));
}

document.addEventListener("input", passOn, true);
document.addEventListener("change", passOn, true);
