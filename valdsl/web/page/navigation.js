// URLs and history. The fragment is `#PAGE/NAME?PARAMETERS`, so that links, bookmarks and the Back button work.

import { html } from "valdsl/dom.js";

export function buildHash(page, name = "", parameters = {}) {
  const entries = Object.entries(parameters).flatMap(([key, values]) =>
    [values].flat().flatMap((value) => (value || value === 0 ? [[key, value]] : [])),
  );
  return `#${page}${name && `/${encodeURIComponent(name)}`}${entries.length ? `?${new URLSearchParams(entries)}` : ""}`;
}

export function parseHash() {
  const [, page, encodedName = "", query] = location.hash.match(/^#?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?/s);
  // Unlike decodeURIComponent, URLSearchParams accepts invalid escapes.
  const name = new URLSearchParams(`name=${encodedName.replace(/[+&]/g, encodeURIComponent)}`).get("name");
  return { page: page.toLowerCase(), name, parameters: new URLSearchParams(query) };
}

/** Return the current fragment with `changes` to its parameters. An empty value removes a parameter. */
export function buildUpdatedHash(changes) {
  const { page, name, parameters } = parseHash();
  const current = Object.fromEntries([...parameters.keys()].map((key) => [key, parameters.getAll(key)]));
  return buildHash(page, name, { ...current, ...changes });
}

export const replaceHash = (hash) => history.replaceState(history.state, "", hash);

/** Store `changes` in the current history entry, which Back and Forward restore. */
export const saveState = (changes) => history.replaceState({ ...history.state, ...changes }, "");

/** Ask the router to render the current page again, with new data. Resolves when it has. */
export const refreshPage = () =>
  new Promise((resolve) => dispatchEvent(new CustomEvent("refresh", { detail: resolve })));

export const insertWordBreaks = (name) => name.split(/(?=\+)/).map((part) => [html.wbr(), part]);

export const renderLink = (type, name) => html.a({ href: buildHash(type, name), class: type }, insertWordBreaks(name));

/** Return a form whose submission puts its fields, and `fixedParameters`, into the URL. */
export function renderForm(buttonText, fields, fixedParameters = {}) {
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = buildUpdatedHash({
      offset: "",
      ...fixedParameters,
      ...Object.fromEntries(new FormData(event.target)),
    });
  };
  return html.form({ class: "controls", onsubmit }, fields, html.button(buttonText));
}

/** Return links to the previous and the next page of a list that starts at `offset`. */
export function renderPager(offset, pageSize, hasNext) {
  const renderPageLink = (text, key, target) =>
    html.a({ class: "button", "data-page-key": key, href: buildUpdatedHash({ offset: target || "" }) }, text);
  return html.div(
    { class: "controls" },
    offset > 0 && renderPageLink("← Previous", "[", Math.max(0, offset - pageSize)),
    hasNext && renderPageLink("Next →", "]", offset + pageSize),
  );
}
