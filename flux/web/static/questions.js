// Comforts of the pages of Explore, Label and Publish. Each page works without them.

const parsed = (markup) => new DOMParser().parseFromString(markup, "text/html");
const errorOf = (page) => page.querySelector(".notice.error");

function showError(notice) {
  errorOf(document)?.remove();
  if (notice) document.querySelector("main").prepend(notice);
}

function failure(text) {
  const notice = Object.assign(document.createElement("div"), { className: "notice error", role: "alert" });
  notice.textContent = text;
  return notice;
}

// A menu asks again at once, unless it is being stepped through with the keys.
let isStepping = false;
addEventListener("keydown", ({ key }) => (isStepping = key !== "Enter"), true);
addEventListener("pointerdown", () => (isStepping = false), true);
addEventListener("change", ({ target }) => {
  const hasAnswer = document.querySelector(".answer");
  if (target.matches(".options select") && hasAnswer && !isStepping) target.form.requestSubmit();
});

// An export's preview, command and address follow its form.
const exporting = document.getElementById("exporting");
let previewing;

async function showPreview() {
  previewing?.abort();
  previewing = new AbortController();
  const values = new URLSearchParams([...new FormData(exporting)].filter(([, value]) => value));
  history.replaceState(null, "", `?${values}`);
  const shown = document.getElementById("preview");
  shown.ariaBusy = "true";
  document.querySelector("footer")?.remove();
  try {
    const answer = await fetch(`?${values}&preview=on`, { signal: previewing.signal });
    const fresh = parsed(await answer.text());
    shown.replaceChildren(...(fresh.getElementById("preview")?.childNodes ?? []));
    shown.ariaBusy = "false";
    document.body.append(fresh.querySelector("footer") ?? "");
    if (errorOf(fresh)) showError(errorOf(fresh));
  } catch (error) {
    if (error.name !== "AbortError") showError(failure("flux serve does not answer."));
  }
}

if (exporting) {
  document.getElementById("show-preview").hidden = true;
  exporting.addEventListener("change", () => {
    showError(null);
    showPreview();
  });
  showPreview();
}

// A label is saved as soon as it is given. One request goes at a time, so the last label counts.
const labelling = document.getElementById("labelling");
const unsaved = new Map();
let isSaving = false;
let tallyTimer;

function sendLabels() {
  const { scheme, coder } = labelling.elements;
  const body = new URLSearchParams({ scheme: scheme.value, coder: coder.value, by_script: "on" });
  for (const [name, label] of unsaved) body.append(name, label);
  return fetch("/label", { method: "POST", body, keepalive: true });
}

async function saveLabels() {
  const status = document.getElementById("saved");
  isSaving = true;
  status.textContent = "Saving…";
  while (unsaved.size) {
    const sent = new Map(unsaved);
    const answer = await sendLabels().catch(() => null);
    if (!answer?.ok) {
      const said = answer && errorOf(parsed(await answer.text()));
      showError(said ?? failure("Your last labels are not saved: flux serve does not answer."));
      errorOf(document).scrollIntoView({ block: "center" });
      break;
    }
    for (const [name, label] of sent) if (unsaved.get(name) === label) unsaved.delete(name);
  }
  isSaving = false;
  status.textContent = unsaved.size ? "Not saved." : "All labels are saved.";
  document.getElementById("save-labels").hidden = !unsaved.size;
  if (unsaved.size) return;
  showError(null);
  tallyTimer = setTimeout(showTally, 400);
}

async function showTally() {
  const fresh = parsed(await (await fetch(location.href)).text()).getElementById("tally");
  if (fresh) document.getElementById("tally").replaceWith(fresh);
}

if (labelling) {
  document.getElementById("save-labels").hidden = true;
  labelling.querySelector("[data-row]:has(.none :checked)")?.focus();
  labelling.addEventListener("change", ({ target }) => {
    clearTimeout(tallyTimer);
    unsaved.set(target.name, target.value);
    if (!isSaving) saveLabels();
  });
  labelling.addEventListener("submit", (event) => {
    event.preventDefault();
    event.stopPropagation();
    if (!isSaving) saveLabels();
  });
  addEventListener("pagehide", () => unsaved.size && sendLabels());
  addEventListener("beforeunload", (event) => unsaved.size && !isSaving && event.preventDefault());
}
