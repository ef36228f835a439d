-- Compute the inputs that both networks have for a verb and label, most of which describe its head lemmas.
-- A phrase is a label with one head. The common heads are mostly pronouns. The row 0 is for no label.
-- Inputs: model_heads, model_pairs, label_means
-- Outputs: pair_features
create or replace temp table pair_features as
with
pairs as not materialized (
    select *, ln((count + 0.5) / (verb_count * rate + 0.5)) as lift from model_pairs join label_means using (label_id)
),

phrases as materialized (
    select label_id, head_id, sum(model_heads.count) as phrase_count, sum(sqrt(model_heads.count)) as phrase_weight,
        sum(sqrt(model_heads.count) * lift) as phrase_lift
    from model_heads join pairs using (verb_id, label_id)
    group by all
),

label_lifts as materialized (select label_id, sum(phrase_lift) / sum(phrase_weight) as mean_lift from phrases group by label_id),

heads as (select head_id, sum(phrase_count) > 0.004 * (select sum(phrase_count) from phrases) as is_common from phrases group by head_id),

smoothed_phrases as (
    select label_id, head_id, is_common, phrase_count + 2 as phrase_count, phrase_weight + 2 as phrase_weight,
        phrase_lift + 2 * mean_lift as phrase_lift
    from phrases join label_lifts using (label_id) join heads using (head_id)
),

sums as (
    select verb_id, label_id, count(*) as head_count, max(count) as max_count, sum(count) as total,
        sum(count * phrase_lift / (phrase_weight - sqrt(count))) as lift_sum,
        sum(count * sqrt(count) / (phrase_weight - sqrt(count))) as own_weight,  -- of this verb's lift in that sum
        sum(count * greatest(count - 1, 0) / phrase_count) as exclusivity_sum,
        sum(count * is_common::double) as common_count
    from model_heads left join smoothed_phrases using (label_id, head_id)
    group by all
),

features as (
    select row_id, lift,
        label_specificity: ln((typical_share + 0.003) / (rate + 0.003)),
        evidence: ln(evidence_ratio(sure_count, count, sure_mean)),
        solo: (solo_count + 2 * solo_mean) / (raw_count + 2) - solo_mean,
        fronted: (fronted_count + 2 * fronted_mean) / (count + 2) - fronted_mean,
        adjacent: (adjacent_count + 2 * adjacent_mean) / (count + 2) - adjacent_mean,
        head_variety: coalesce((head_count + 1) / (greatest(total, head_count) + 1), 1),
        top_head_share: coalesce(max_count / (total + 2), 0),
        -- An adjunct's phrases also occur with verbs that do not attract its label.
        head_lift: coalesce((lift_sum - total * mean_lift - own_weight * lift) / (total + 1), 0),
        head_exclusivity: coalesce(exclusivity_sum / (total + 1), 0),
        common_head_share: coalesce(common_count / (total + 1), 0)
    from pairs left join sums using (verb_id, label_id) left join label_lifts using (label_id)
)

select row_id, columns(* exclude (row_id))::float from features;

insert into pair_features values (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
