// The review queue: the undecided frames, by frequency and doubt.

import { html, renderBar, renderHint } from "valdsl/dom.js";
import { renderPager } from "valdsl/navigation.js";
import { decodeGroups, requestJson } from "valdsl/source.js";
import { formatNumber, formatPercent } from "valdsl/text.js";
import { renderVerdict } from "valdsl/verdicts.js";

export async function renderQueuePage(_, parameters) {
  const page = await requestJson("queue", parameters);
  const [labels, examples, decisions] = [page.labels, page.examples, page.decisions].map(decodeGroups);
  const frames = decodeGroups(page.frames);
  const verdicts = page.progress.pairs.map(([verb, frame]) =>
    frames.find((row) => row.verb === verb && row.frame === frame),
  );
  const { total, done, done_share: doneShare } = page.progress;
  return [
    html.h1("Review queue"),
    renderHint(
      "Frequent frames whose score is near the threshold come first. Keys: j and k move, a accepts, r rejects, u undoes.",
    ),
    html.div(
      { class: "progress" },
      renderBar(done / (total || 1)),
      html.span(
        `${formatNumber(done)} of ${formatNumber(total)} frames reviewed, with ${formatPercent(doneShare)} of their uses`,
      ),
    ),
    verdicts.map((verdict) => renderVerdict(verdict, { labels, examples, decisions }, true)),
    verdicts.length === 0 && html.p("Nothing is left to review."),
    renderPager(page.offset, page.page_size, page.offset + verdicts.length < total - done),
  ];
}
