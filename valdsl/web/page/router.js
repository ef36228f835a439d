// Rendering of the page that the URL names, with the scroll position and the focus that its history entry holds.

import { getElement, html } from "valdsl/dom.js";
import { getFocusedRootIndex, listRootItems } from "valdsl/keyboard.js";
import { buildHash, parseHash, replaceHash, saveState } from "valdsl/navigation.js";
import { renderBrowsePage, renderVerdictsPage } from "valdsl/pages/browse.js";
import { renderComparePage } from "valdsl/pages/compare.js";
import { renderExplainPage, renderSearchPage } from "valdsl/pages/corpus.js";
import { renderEntryPage } from "valdsl/pages/entry.js";
import { renderHelpPage } from "valdsl/pages/help.js";
import { renderExportPage, renderOverviewPage, renderSettingsPage } from "valdsl/pages/overview.js";
import { renderQueuePage } from "valdsl/pages/queue.js";
import { renderUsesPage } from "valdsl/pages/uses.js";
import { buildItemUrl, collapseSidebar, findItems, getSidebarState, updateSidebar } from "valdsl/sidebar.js";
import { index, isEditor } from "valdsl/source.js";
import { splitWords } from "valdsl/text.js";

const main = getElement("main");
const MAX_SUGGESTIONS = 10;

const PAGES = {
  "": renderOverviewPage,
  verb: renderEntryPage,
  frame: (name) => renderVerdictsPage("frame", name),
  label: (name) => renderVerdictsPage("label", name),
  browse: renderBrowsePage,
  settings: renderSettingsPage,
  help: renderHelpPage,
  ...(isEditor && {
    uses: renderUsesPage,
    queue: renderQueuePage,
    compare: renderComparePage,
    search: renderSearchPage,
    explain: renderExplainPage,
    export: renderExportPage,
  }),
};
const ITEM_TYPES = { verb: "lemma", frame: "frame", label: "label" };

/** Return the page of the item that `name` denotes regardless of case, accents and order, and normalize the URL. */
function renderItemPage(type, name, parameters) {
  const matches = findItems(type, name);
  const getKey = (text) => splitWords(text).sort().join(" ");
  const item =
    matches.find((match) => match.name === name) ??
    matches.slice(0, 1).find((match) => getKey(match.name) === getKey(name));
  if (!item) {
    const renderSuggestion = (match) => html.li(html.a({ href: buildItemUrl(type, match) }, match.name));
    return [
      html.h1(name),
      html.p(`This run has no such ${ITEM_TYPES[type]}.`),
      html.ul(matches.slice(0, MAX_SUGGESTIONS).map(renderSuggestion)),
    ];
  }
  if (item.run) return location.replace(buildItemUrl(type, item));
  replaceHash(buildHash(type, item.name, Object.fromEntries(parameters)));
  return PAGES[type](item.name);
}

async function renderCurrentPage() {
  const { page, name, parameters } = parseHash();
  try {
    if (Object.hasOwn(ITEM_TYPES, page)) return await renderItemPage(page, name, parameters);
    if (Object.hasOwn(PAGES, page)) return await PAGES[page](name, parameters);
    return [html.h1("Not found"), html.p("There is no such page.")];
  } catch (error) {
    return [html.h1("Error"), html.pre({ class: "bad", role: "alert" }, error.message)];
  }
}

function captureView() {
  const container = document.activeElement.closest("[data-id]");
  const linkIndex = [...main.querySelectorAll("a")].indexOf(document.activeElement);
  return {
    scrollY,
    focusId: container?.dataset.id,
    linkIndex,
    itemIndex: getFocusedRootIndex(),
    sidebar: getSidebarState(),
  };
}

/** Restore `view`. If the focused item is gone, as after a decision in the queue, focus its successor. */
function restoreView(view, isRefresh) {
  updateSidebar(view?.sidebar);
  const link = !isRefresh && main.querySelectorAll("a")[view?.linkIndex];
  const container = [...document.querySelectorAll("[data-id]")].find((element) => element.dataset.id === view?.focusId);
  const target = link || container || listRootItems()[view?.itemIndex] || main;
  if (document.activeElement !== getElement("search") || !isRefresh) target.focus({ preventScroll: true });
  scrollTo(0, view?.scrollY ?? 0);
}

let latestRequestId = 0;
let isRendering = false;

/** Render the current page. A refresh keeps the current view; navigation restores that of the history entry. */
export async function showPage(isRefresh = false) {
  const requestId = ++latestRequestId;
  const keepsView = isRefresh && !isRendering;
  isRendering = true;
  main.ariaBusy = "true";
  const content = html.div(await renderCurrentPage());
  if (requestId !== latestRequestId) return;
  const view = keepsView ? captureView() : history.state?.view;
  main.replaceChildren(content);
  main.ariaBusy = null;
  document.title = `${main.querySelector("h1")?.textContent ?? ""} · ${index.run.name} · valence dictionary`;
  restoreView(view, keepsView);
  if (!keepsView) collapseSidebar();
  isRendering = false;
}

export function initializeRouter() {
  history.scrollRestoration = "manual";
  const saveView = () => isRendering || saveState({ view: captureView() });
  for (const type of ["click", "submit", "scrollend", "pagehide"]) addEventListener(type, saveView, true);
  addEventListener("hashchange", () => showPage());
  addEventListener("refresh", (event) => showPage(true).then(event.detail));
}
