-- Compute the log odds that a dependent of each class is an argument, and the penalties for fronting and repetition.
-- Inputs: $run, $association, $share, $fronted, $repeated, $partner, $smoothing; dependent_classes, odds_names,
-- odds_verbs, odds_pairs, odds_labels, get_stem
-- Outputs: temp table class_log_odds
create or replace temp table class_log_odds as
with
counted_verbs as materialized (select verb, stem, occurrences from odds_verbs where run = $run),

verbs as (
    select verb, stem, occurrences from counted_verbs
    union all
    select verb, get_stem(verb), 0 from (select name as verb from odds_names where name_type = 'verb') anti join counted_verbs using (verb)
),

pairs as materialized (select verb, label, uses from odds_pairs where run = $run),

stems as (select stem, sum(occurrences) as occurrences from counted_verbs group by stem),

stem_pairs as (select stem, label, sum(uses) as uses from pairs join counted_verbs using (verb) group by all),

-- The verb has the label k times in n, with its partners' counts added at a discount.
pooled as (
    select verb_id, label_id, note, prior, coalesce(rate, 0) as rate,
        (1 - $partner) * coalesce(pairs.uses, 0) + $partner * coalesce(stem_pairs.uses, 0) as k,
        (1 - $partner) * verbs.occurrences + $partner * coalesce(stems.occurrences, 0) as n
    from dependent_classes
    join verbs using (verb)
    left join pairs using (verb, label)
    left join stems using (stem)
    left join stem_pairs using (stem, label)
    left join (select label, rate from odds_labels where run = $run) using (label)
)

select verb_id, label_id, note, $fronted as fronted_penalty, $repeated as repeated_penalty,
    ln(prior / (1 - prior))
    + $association * ln((k + $smoothing) / (n * rate + $smoothing))
    + $share * least(k / (n + 3 * $smoothing), 1) as class_term
from pooled;
