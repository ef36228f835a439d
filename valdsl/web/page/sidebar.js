// The search box and its list of lemmas, frames or labels.

import { getElement, html, renderHint } from "valdsl/dom.js";
import { renderPagedList } from "valdsl/lists.js";
import { buildHash, insertWordBreaks, parseHash } from "valdsl/navigation.js";
import { buildRunUrl, index } from "valdsl/source.js";
import { findMatches, formatNumber, formatQuantity, splitWords } from "valdsl/text.js";

const [sidebar, searchInput, matchList] = ["sidebar", "search", "matches"].map(getElement);

const LIST_TYPES = {
  verb: { title: "Lemmas", unit: "use", getItems: () => [...index.verbs, ...(index.other_verbs ?? [])] },
  frame: { title: "Frames", unit: "lemma", getItems: () => index.frames },
  label: { title: "Labels", unit: "lemma", getItems: () => index.labels },
};
let listType = "verb";

/** Return the lemmas, frames or labels that match `query`, an exact match first. */
export function findItems(type, query) {
  const exactName = query.normalize("NFC").trim().toLowerCase();
  const matches = findMatches(LIST_TYPES[type].getItems(), query, (item) => (item.words ??= splitWords(item.name)));
  const exactMatches = matches.filter((item) => item.name.toLowerCase() === exactName);
  return [...new Set([...exactMatches, ...matches])];
}

export const buildItemUrl = (type, { name, run }) =>
  run ? buildRunUrl(run, buildHash(type, name)) : buildHash(type, name);

const renderMatch = (item) =>
  html.a(
    {
      href: buildItemUrl(listType, item),
      tabindex: -1,
      title: formatQuantity(item.count, LIST_TYPES[listType].unit),
      "data-id": `match:${item.name}`,
    },
    html.span({ class: listType }, insertWordBreaks(item.name)),
    html.span({ class: "faint number" }, item.run && `${item.run} · `, formatNumber(item.count)),
  );

/** List the matches of `preferredType`, or else, unless `isForced`, of the first type that has any. */
function drawMatches(preferredType, isForced) {
  const types = Object.keys(LIST_TYPES);
  const matches = Object.fromEntries(types.map((type) => [type, findItems(type, searchInput.value)]));
  listType = (!isForced && [preferredType, ...types].find((type) => matches[type].length)) || preferredType;
  for (const [type, { title, button }] of Object.entries(LIST_TYPES)) {
    button.replaceChildren(title, html.small(formatNumber(matches[type].length)));
    button.setAttribute("aria-pressed", type === listType);
  }
  const items = matches[listType];
  matchList.replaceChildren(
    items.length ? renderPagedList("matches", items, renderMatch, 100) : renderHint("Nothing matches."),
  );
  matchList.querySelector("a")?.setAttribute("tabindex", 0); // one tab stop; the arrow keys reach the rest
  matchList.scrollTop = 0;
}

export const getSidebarState = () => ({ query: searchInput.value, type: listType, scrollTop: matchList.scrollTop });

/** Restore `state`. Without one, select the list of the current page's type. */
export function updateSidebar(state) {
  const { page, name } = parseHash();
  const pageType = Object.hasOwn(LIST_TYPES, page) ? page : "verb";
  if (state) {
    searchInput.value = state.query;
    drawMatches(state.type, true);
    matchList.scrollTop = state.scrollTop;
  } else if (!matchList.hasChildNodes() || pageType !== listType) {
    searchInput.value = "";
    drawMatches(pageType, true);
  }
  for (const link of document.querySelectorAll("nav a, #matches a")) {
    link.ariaCurrent = (link.hash || "#") === buildHash(page, link.closest("nav") ? "" : name) ? "page" : null;
  }
}

export const collapseSidebar = () => sidebar.classList.remove("searching");

function handleListKey(event) {
  const stops = [searchInput, ...matchList.querySelectorAll("a, button")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) stops[Math.max(0, stops.indexOf(event.target)) + step]?.focus();
  else if (event.key === "Enter" && event.target === searchInput) stops[1]?.click();
  else return;
  event.preventDefault();
}

export function initializeSidebar() {
  for (const [type, list] of Object.entries(LIST_TYPES)) {
    list.button = getElement("list-types").appendChild(html.button({ onclick: () => drawMatches(type, true) }));
  }
  searchInput.addEventListener("input", () => drawMatches(listType, false));
  for (const event of ["input", "focus", "click"]) {
    searchInput.addEventListener(event, () => sidebar.classList.add("searching"));
  }
  sidebar.addEventListener("keydown", handleListKey);
  matchList.addEventListener("click", (event) => {
    if (event.target.closest("a")?.href !== location.href) return;
    collapseSidebar();
    getElement("main").focus();
  });
}
