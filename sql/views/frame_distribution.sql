-- For each verb of the lexicon, the probability of each frame in running text. A use counts for the labels that it shares
-- with the lexicon frame that explains the most of them, so adjuncts are left out and shorter uses are kept.
create or replace view frame_distribution as
with
observed as (select run, verb, frame, k_x from contingency where not negated),

overlaps_by_frame as (
    select run, verb, observed.frame, k_x, lexicon.count, lexicon.frame as lexicon_frame,
        list_intersect(numbered_labels(observed.frame), numbered_labels(lexicon.frame)) as labels
    from observed join lexicon using (run, verb)
),

uses as (
    select run, verb, k_x, arg_max(labels, (len(labels), count, lexicon_frame)) as labels
    from overlaps_by_frame
    group by run, verb, frame, k_x
),

-- Half a use for each frame of the lexicon gives one that only the user added a probability above 0.
counts as (
    select run, verb, frame_of(list_transform(labels, lambda label: split_part(label, '+', 1))) as frame, k_x as count from uses
    union all
    select run, verb, frame, 0.5 from lexicon
)

select run, verb, frame, sum(count) / sum(sum(count)) over (partition by run, verb) as probability
from counts
group by run, verb, frame;
