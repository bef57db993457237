// Comforts only: every page works without this script.

const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

// In a narrow window the row of pages scrolls.
const currentPage = document.querySelector(".pages [aria-current]");
currentPage?.parentNode.scrollTo({ left: currentPage.offsetLeft - 80 });

// A key presses the control with that data-key, or that data-row-key in the row in focus.
function pressKey(event) {
  const typing = "textarea, select, input:not([type=radio], [type=checkbox])";
  if (event.key === "Escape" && event.target.matches(typing)) event.target.blur();
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches(typing)) return;
  const rows = [...document.querySelectorAll("[data-row]")];
  const row = event.target.closest("[data-row]");
  const move = (step) => rows[row ? rows.indexOf(row) + step : 0]?.focus();
  const key = CSS.escape(event.key);
  const own = row?.querySelector(`[data-row-key="${key}"]`);
  const control = own ?? document.querySelector(`[data-key="${key}"]`);
  if (event.key === "j" || event.key === "J") move(event.key === "j" ? 1 : -1);
  else if (!control) return;
  else if (control.matches(typing)) control.select();
  else if (!event.repeat) control.click();
  if (own?.type === "radio") move(1);
  if (control?.matches("summary")) control.parentNode.querySelector("[type=text]")?.focus();
  event.preventDefault();
}
addEventListener("keydown", pressKey);

// The archived source opens at its post, and passes on the keys that are pressed in it.
const source = document.querySelector("iframe[data-start]");
function enterSource() {
  const start = source.contentDocument?.getElementById(source.dataset.start);
  source.contentDocument?.addEventListener("keydown", pressKey);
  if (start) source.contentWindow.scrollBy(0, start.getBoundingClientRect().top - 40);
}
if (source) {
  source.addEventListener("load", enterSource);
  enterSource();
}

// An address should hold only what was asked for.
addEventListener("submit", (event) => {
  const form = event.target;
  if (event.submitter?.hasAttribute("data-download")) return;
  if (form.method === "get") {
    event.preventDefault();
    location.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  } else if (document.body.classList.contains("waiting")) {
    event.preventDefault();
  }
  document.body.classList.add("waiting");
});
addEventListener("pageshow", () => document.body.classList.remove("waiting"));

addEventListener("change", ({ target }) => {
  if (target.dataset.limit) {
    const size = [...target.files].reduce((sum, file) => sum + file.size, 0);
    const tooLarge = "These files are too large to upload. Give them to flux build in a terminal.";
    target.setCustomValidity(size > target.dataset.limit ? tooLarge : "");
    target.reportValidity();
  }
});

// A form with a data-draft keeps what was changed in it until it has been sent and accepted.
// Forms that share a name, as the pages of one list do, share their draft.
const draftKey = (form) => `draft ${form.dataset.draft}`;
const draftOf = (form) => JSON.parse(sessionStorage.getItem(draftKey(form)) ?? "{}");
const fieldKey = (field) => (field.type === "checkbox" ? `${field.name}=${field.value}` : field.name);

function noteChange({ target: field }) {
  if (!field.form?.dataset.draft || !field.name || field.type === "file") return;
  const draft = draftOf(field.form);
  draft[fieldKey(field)] = field.type === "checkbox" ? field.checked : field.value;
  sessionStorage.setItem(draftKey(field.form), JSON.stringify(draft));
}

function restoreDraft(form) {
  const draft = draftOf(form);
  for (const field of form.elements) {
    const value = draft[fieldKey(field)];
    if (value === undefined || field.type === "hidden") continue;
    if (field.type === "checkbox") field.checked = value;
    else if (field.type === "radio") field.checked = field.value === value;
    else field.value = value;
    if (value) field.closest("details")?.setAttribute("open", "");
  }
}

// With data-whole-draft, a form also sends what was chosen on the other pages of its list.
function choicesElsewhere(form) {
  const shown = new Set([...form.elements].map(fieldKey));
  return Object.entries(draftOf(form))
    .filter(([key, value]) => value && !shown.has(key))
    .map(([key, value]) => (value === true ? key.split(/=(.*)/s, 2) : [key, value]));
}

function countChoices() {
  const output = document.getElementById("chosen");
  if (!output) return;
  const choices = [...new FormData(output.form)];
  const count = choices.filter(([name, value]) => value && name.startsWith("verdict.")).length;
  const elsewhere = choicesElsewhere(output.form).length;
  output.value = count ? `${count} chosen${elsewhere ? `, ${elsewhere} on other pages` : ""}` : "";
}

for (const form of document.querySelectorAll("[data-whole-draft]")) {
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of choicesElsewhere(form)) formData.append(name, value);
  });
}
addEventListener("input", noteChange);
addEventListener("input", countChoices);
addEventListener("submit", ({ target: form }) => {
  if (form.dataset.draft) sessionStorage.setItem("sent", draftKey(form));
  else if (!form.hasAttribute("data-again")) sessionStorage.removeItem("sent");
});
if (document.body.hasAttribute("data-accepted")) {
  sessionStorage.removeItem(sessionStorage.getItem("sent"));
}
if (!document.querySelector("[data-again]")) sessionStorage.removeItem("sent");
document.querySelectorAll("form[data-draft]").forEach(restoreDraft);
countChoices();

// While a run is at work, its parts of the page are fetched again.
async function follow() {
  try {
    const markup = await (await fetch(location.pathname)).text();
    const fresh = new DOMParser().parseFromString(markup, "text/html");
    const parts = fresh.querySelectorAll("[data-live]");
    if (!parts.length) return location.replace(location.pathname + location.search);
    for (const part of parts) {
      const shown = document.getElementById(part.id);
      if (shown && shown.innerHTML !== part.innerHTML) shown.replaceWith(part);
    }
  } catch {
    // The server is away, and may come back.
  }
  setTimeout(follow, 1000);
}
if (document.querySelector("[data-live]")) setTimeout(follow, 1000);
