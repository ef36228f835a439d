-- Overrule the label network where the counts leave no doubt. A label that `is_possible` may be part of a candidate.
-- Inputs: network_logits, network_inputs, model_pairs, model_labels, label_means, label_sums
-- Outputs: label_logits
create or replace temp table label_logits as
with
labels as (
    select *, 'label ' || label in (select feature from network_inputs) as has_weights
    from model_labels join label_means using (label_id)
),

pairs as (
    select *, count / (verb_count + 8) - rate as excess_share,
        share < 0.25 and count < verb_count * median_share + 2.5 * sqrt(verb_count * median_share) as is_background
    from model_pairs join network_logits using (row_id) join labels using (label_id) join label_sums using (verb_id)
),

logits as (
    select row_id, verb_id, label_id, count,
        case
            -- No unambiguous evidence: under half the usual proportion, and a rival has four times as much.
            when evidence_ratio(sure_count, count, sure_mean) < 0.5 and rival_ratio(sure_count, sure_mean, rival_count) < 0.25
                then least(logit, -4)
            -- Whatever the weights make of an unfamiliar label, one that most uses of just this verb have is an argument.
            when excess_share > 0.3 and prior > 0.1 and not is_subject then greatest(logit, round(ln(excess_share / (1 - excess_share)), 4))
            -- Without weights of its own, a label that could be an adjunct must be commoner than with the median verb.
            when not has_weights and prior <= 0.7 and is_background then least(logit, -2)
            else logit
        end as logit
    from pairs
)

select *, logit > -2.6 as is_possible from logits;
