// The entry point: the header, and the editor's polling for changes on disk.

import { undoLastStep } from "valdsl/decisions.js";
import { getElement, html, renderSelect, showStatus } from "valdsl/dom.js";
import { handleShortcut } from "valdsl/keyboard.js";
import { initializeRouter, showPage } from "valdsl/router.js";
import { initializeSidebar } from "valdsl/sidebar.js";
import { buildRunUrl, getPinnedRun, index, isEditor, loadIndex, requestJson } from "valdsl/source.js";

const POLL_INTERVAL_MS = 1000;

function renderHeader() {
  const renderLink = (page, title, key) => html.a({ href: `#${page}`, "data-page-key": key }, title);
  const switchRun = (run) => location.assign(buildRunUrl(run, location.hash));
  const runSelect = index.runs?.length > 1 && renderSelect("Run", "run", index.runs, index.run.name, switchRun);
  const links = [
    renderLink("", "Overview"),
    renderLink("browse", "Browse"),
    isEditor && [
      renderLink("queue", "Review", "q"),
      renderLink("compare", "Compare"),
      renderLink("search", "Corpus"),
      renderLink("export", "Download"),
    ],
    renderLink("settings", "Settings"),
    renderLink("help", "Legend", "?"),
    isEditor && html.button({ onclick: undoLastStep, "data-page-key": "u", title: "Undo (u)" }, "Undo"),
  ];
  getElement("header").replaceChildren(
    html.span({ class: "title" }, runSelect || ["Valence dictionary ", html.b(index.run.name)]),
    html.nav({ "aria-label": "Pages" }, links),
  );
}

/** Show a new run, or the decisions of another tab or of a text editor, unless the user is typing. */
async function applyExternalChanges() {
  const version = await requestJson("version", { run: getPinnedRun() });
  getElement("banner").textContent = version.error ?? "";
  const isUserBusy = document.querySelector("dialog[open], main[aria-busy], main input:focus");
  if (isUserBusy || JSON.stringify(version) === JSON.stringify(index.version)) return;
  const hasNewRun = version.run !== index.version.run;
  await loadIndex();
  renderHeader();
  await showPage(true);
  if (hasNewRun) showStatus(`Now showing the new run ${index.run.name}.`);
}

async function pollServer() {
  await applyExternalChanges().catch((error) => (getElement("banner").textContent = error.message));
  setTimeout(pollServer, POLL_INTERVAL_MS);
}

try {
  await loadIndex();
  renderHeader();
  initializeSidebar();
  initializeRouter();
  addEventListener("keydown", handleShortcut);
  await showPage();
  if (isEditor) pollServer();
} catch (error) {
  getElement("banner").textContent = error.message;
}
