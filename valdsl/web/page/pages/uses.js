// All sentences behind a count, paged and filtered.

import { html, joinNodes, renderHint, renderInput, renderSelect } from "valdsl/dom.js";
import { renderExample } from "valdsl/examples.js";
import { buildUpdatedHash, renderForm, renderLink, renderPager } from "valdsl/navigation.js";
import { decodeGroups, index, requestJson } from "valdsl/source.js";
import { formatNumber, formatQuantity } from "valdsl/text.js";

function describeSelection(parameters, page) {
  const frame = parameters.get("frame");
  const includesLongerFrames = parameters.has("within") || parameters.has("inherited");
  return [
    parameters.has("negated") && "negated",
    page.schema && ["schema ", html.code(page.schema)],
    frame && ["frame ", renderLink("frame", frame), includesLongerFrames && " and longer frames"],
    (frame || page.schema) &&
      html.a({ href: buildUpdatedHash({ frame: "", schema: "", offset: "" }) }, "show all frames"),
  ].filter(Boolean);
}

function renderFilters(parameters, page) {
  const metadataOptions = Object.entries(index.metadata).flatMap(([key, values]) =>
    values.map((value) => `${key}=${value}`),
  );
  const labels = new Set([...page.labels, parameters.get("label")].filter(Boolean));
  const renderSuggestions = (id, values) =>
    html.datalist(
      { id },
      values.map((value) => html.option({ value })),
    );
  return renderForm("Filter", [
    renderSelect("Label", "label", [["", "any"], ...labels], parameters.get("label")),
    renderInput("Filler", "filler", parameters.get("filler"), { placeholder: "a head lemma" }),
    metadataOptions.length > 0 && [
      renderInput("Documents", "where", parameters.get("where"), { placeholder: metadataOptions[0], list: "metadata" }),
      renderSuggestions("metadata", metadataOptions),
    ],
  ]);
}

export async function renderUsesPage(verb, parameters) {
  const page = await requestJson("uses", [...parameters, ["verb", verb]]);
  const [uses, decisions] = [page.uses, page.decisions].map(decodeGroups);
  const range =
    uses.length < page.total && `showing ${formatNumber(page.offset + 1)}–${formatNumber(page.offset + uses.length)}`;
  const facts = [formatQuantity(page.total, "use"), range, ...describeSelection(parameters, page)].filter(Boolean);
  return [
    html.h1({ lang: "" }, renderLink("verb", verb), ": sentences"),
    renderHint(joinNodes(facts, " · ")),
    !page.has_corpus &&
      html.p({ class: "bad" }, "The corpus is not available, so only the examples stored with the run are listed."),
    renderFilters(parameters, page),
    html.div(
      { class: "uses" },
      uses.map((use) => renderExample(use, decisions)),
    ),
    renderPager(page.offset, page.page_size, page.offset + uses.length < page.total),
  ];
}
