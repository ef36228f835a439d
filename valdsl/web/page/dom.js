// Element construction. Strings only become text nodes and attribute values, so corpus text is never parsed as HTML.

function populateElement(element, children) {
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (name === "style")
      element.style.cssText = value; // the Content-Security-Policy blocks the attribute
    else if (value !== undefined && value !== null && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const createFactories = (createElement) =>
  new Proxy(
    {},
    {
      get:
        (_, tag) =>
        (...children) =>
          populateElement(createElement(tag), children),
    },
  );

/** `html.p({ class: "x" }, ...children)` returns an element. Attributes are optional, and falsy children are skipped. */
export const html = createFactories((tag) => document.createElement(tag));
export const svg = createFactories((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));

export const getElement = (id) => document.getElementById(id);

export const joinNodes = (nodes, separator) => nodes.map((node, index) => [index > 0 && separator, node]);

export const renderHint = (...children) => html.p({ class: "faint" }, children);

/** Return a bar whose length is `fraction` of the full width. */
export const renderBar = (fraction, style = "") =>
  html.span({ class: "bar", "aria-hidden": "true" }, html.span({ style: `width: ${100 * fraction}%; ${style}` }));

/** Return a labelled select. Each of `options` is a value, or a pair of a value and its text. */
export function renderSelect(title, name, options, selected, onchange) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const select = html.select(
    { name, "data-id": name, onchange: onchange && (() => onchange(select.value)) },
    pairs.map(([value, text]) => html.option({ value, selected: value === selected }, text)),
  );
  return html.label(title, select);
}

export const renderInput = (title, name, value, attributes = {}) =>
  html.label(
    title,
    html.input({
      name,
      value,
      "data-id": name,
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      ...attributes,
    }),
  );

/** Show `message` in the status bar. An error stays until it is replaced or clicked. */
export function showStatus(message, isError = false) {
  const notice = html.div({ class: isError ? "error" : "success", onclick: () => notice.remove() }, message);
  getElement("status").replaceChildren(notice);
  if (!isError) setTimeout(() => notice.remove(), 4000);
}
