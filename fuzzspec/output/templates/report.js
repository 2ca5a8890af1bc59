const form = document.querySelector("#findings");
const findings = [...document.querySelectorAll(".finding")];

function filter() {
  const wanted = [...new FormData(form)].filter(([, value]) => value);
  for (const finding of findings) {
    finding.hidden = wanted.some(([name, value]) => finding.dataset[name] !== value);
  }
  for (const cause of document.querySelectorAll(".cause")) {
    cause.hidden = !cause.querySelector(".finding:not([hidden])");
  }
  const shown = findings.filter((finding) => !finding.hidden).length;
  form.querySelector("output").value = `${shown} of ${findings.length} findings`;
}

if (form) {
  form.addEventListener("change", filter);
  form.addEventListener("reset", () => setTimeout(filter));
  filter();
}

for (const link of document.querySelectorAll(".heat a")) {
  link.addEventListener("click", () => {
    for (const select of form.querySelectorAll("select")) {
      select.value = link.dataset[select.name] ?? "";
    }
    filter();
  });
}

for (const button of document.querySelectorAll(".repro button")) {
  button.addEventListener("click", async () => {
    const code = button.closest(".repro").querySelector("code");
    getSelection().selectAllChildren(code);
    button.textContent = "Selected";  // A page that is served over plain HTTP has no clipboard.
    await navigator.clipboard?.writeText(code.textContent).then(() => { button.textContent = "Copied"; }, () => {});
  });
}

document.getElementById(decodeURIComponent(location.hash.slice(1)))?.setAttribute("open", "");
