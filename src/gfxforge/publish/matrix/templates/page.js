
// Every answer is in the page already; the search only shows one.
const MOST_CHOICES = 12;
const [form, box, status, choices, back] = ["search", "card", "found", "choices", "all"].map((id) => document.getElementById(id));
const targets = [...document.querySelectorAll(".target")];

function button(label, action) {
  const element = Object.assign(document.createElement("button"), { type: "button", textContent: label });
  element.addEventListener("click", () => action(element));
  return element;
}

function ask(text) {
  box.value = text;
  search();
  remember();
}

function offer(found) {
  // A name of several chips, such as Vega 8, would only ask the same question again.
  const isClear = ({ name, arch }) => name && read(name).every((card) => card.arch === arch);
  const unique = new Map(found.map((card) => [card.name ? `${card.name} · ${card.arch}` : card.arch, card]));
  const buttons = [...unique].slice(0, MOST_CHOICES).map(([label, card]) =>
    button(label, () => {
      ask(isClear(card) ? card.name : card.arch);
      box.focus();
    }));
  choices.replaceChildren(...buttons, unique.size > MOST_CHOICES ? `and ${unique.size - MOST_CHOICES} more` : "");
}

function search() {
  const text = box.value.trim().slice(0, 500);
  const shown = targets.find((target) => target.dataset.arch === text);
  const found = shown ? [{ arch: text }] : read(text);
  const archs = [...new Set(found.map((card) => card.arch))];
  const answer = archs.length === 1 && targets.find((target) => target.dataset.arch === archs[0]);
  const offered = archs.length > 1 ? found : archs.length ? [] : alike(text);
  status.textContent =
    !text ? ""
    : answer ? (text === archs[0] ? text : `${text.length > 40 ? "That" : text} is ${archs[0]}`)
    : archs.length === 1 ? `That is ${archs[0]}, for which gfxforge has no recipe.`
    : archs.length ? "That may be several chips. Which is yours?"
    : offered.length ? "No card has just that name. Is it one of these?"
    : `No card of that name is known here. ${form.dataset.doctor} names the target of yours.`;
  offer(offered);
  document.body.classList.toggle("answered", Boolean(answer));
  for (const target of targets) {
    if (target.classList.contains("found") || target === answer) target.open = target === answer;
    target.classList.toggle("found", target === answer);
  }
}

function remember() {
  const address = new URL(location.href);
  address.search = box.value ? new URLSearchParams({ card: box.value }) : "";
  address.hash = "";
  history.replaceState(null, "", address);
}

function reveal() {
  const place = document.getElementById(location.hash.slice(1));
  const target = place?.closest(".target");
  if (!target) return;
  if (box.value && !target.classList.contains("found")) {
    box.value = "";
    search();
  }
  const details = place.closest("details");
  target.open = details.open = true;
  details.querySelector("summary").focus({ preventScroll: true });
  details.scrollIntoView();
}

// Browsers offer the clipboard only to pages from https, localhost or a file.
for (const block of navigator.clipboard ? document.querySelectorAll(".command") : []) {
  block.append(button("Copy", async (element) => {
    await navigator.clipboard.writeText(block.firstChild.textContent);
    element.textContent = "Copied";
    setTimeout(() => (element.textContent = "Copy"), 1500);
  }));
}
form.hidden = false;
form.addEventListener("submit", (event) => event.preventDefault());
box.addEventListener("input", search);
box.addEventListener("change", remember);
back.addEventListener("click", () => {
  ask("");
  box.focus();
});
addEventListener("hashchange", reveal);
addEventListener("load", reveal);
box.value = new URLSearchParams(location.search).get("card") ?? "";
search();
