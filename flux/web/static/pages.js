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
addEventListener("keydown", (event) => {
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
  if (control?.matches("summary")) control.parentNode.querySelector("[type=text]").focus();
  event.preventDefault();
});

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

addEventListener("input", noteChange);
addEventListener("submit", ({ target: form }) => {
  if (form.dataset.draft) sessionStorage.setItem("sent", draftKey(form));
  else if (!form.hasAttribute("data-again")) sessionStorage.removeItem("sent");
});
if (document.body.hasAttribute("data-accepted")) {
  sessionStorage.removeItem(sessionStorage.getItem("sent"));
}
if (!document.querySelector("[data-again]")) sessionStorage.removeItem("sent");
document.querySelectorAll("form[data-draft]").forEach(restoreDraft);

// While a run is at work, its parts of the page are fetched again.
async function follow() {
  try {
    const markup = await (await fetch("/build")).text();
    const fresh = new DOMParser().parseFromString(markup, "text/html");
    const parts = fresh.querySelectorAll("[data-live]");
    if (!parts.length) return location.replace("/build");
    for (const part of parts) {
      const shown = document.getElementById(part.id);
      if (shown.innerHTML !== part.innerHTML) shown.replaceWith(part);
    }
  } catch {
    // The server is away, and may come back.
  }
  setTimeout(follow, 1000);
}
if (document.querySelector("[data-live]")) setTimeout(follow, 1000);
