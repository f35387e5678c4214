// Small behaviours that any page can ask for with a data attribute.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

for (const viewer of all(".viewer")) {
  const apply = () => {
    for (const box of all("[data-toggle]", viewer)) {
      for (const layer of all(`[data-layer="${box.dataset.toggle}"]`, viewer)) layer.toggleAttribute("hidden", !box.checked);
    }
    viewer.style.setProperty("--opacity", viewer.querySelector("[data-opacity]")?.value ?? 0.8);
  };
  viewer.addEventListener("input", apply);
  apply();
}

for (const figure of all("[data-explains]")) {
  const explain = ({ target }) => {
    if (!target.dataset.explain) return;
    for (const text of all("[data-explanation]", figure)) text.hidden = text.dataset.explanation !== target.dataset.explain;
  };
  for (const type of ["pointerover", "focusin"]) figure.addEventListener(type, explain);
}

for (const wipe of all(".wipe")) {
  wipe.addEventListener("input", ({ target }) => wipe.style.setProperty("--wipe", `${target.value}%`));
}

document.addEventListener("click", async (event) => {
  const { target } = event;
  for (const menu of all("details.menu[open]")) if (!menu.contains(target)) menu.open = false;
  if (target.matches("[data-confirm]") && !confirm(target.dataset.confirm)) event.preventDefault();
  if (target.matches("[data-copy]")) {
    const field = target.previousElementSibling;
    field.select();
    // The clipboard is only offered over HTTPS and on localhost; elsewhere the text stays selected.
    await navigator.clipboard?.writeText(field.value).then(() => (target.textContent = "Copied"));
  }
});

document.addEventListener("submit", ({ target: form, submitter }) => {
  if (!form.dataset.busy || !submitter) return;
  const idle = submitter.textContent;
  Object.assign(submitter, { textContent: form.dataset.busy, disabled: true });
  addEventListener("pageshow", () => Object.assign(submitter, { textContent: idle, disabled: false }), { once: true });
});

const drawCharts = () => document.querySelector(".chart") && import("./charts.js").then(({ drawAll }) => drawAll());
document.addEventListener("htmx:afterSettle", drawCharts);
drawCharts();
