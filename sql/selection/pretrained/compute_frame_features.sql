-- Compute the frame network's inputs. The last ones describe the candidate's least likely label.
-- Inputs: model_candidates, candidate_members, model_frames, model_verbs, model_arguments, argument_sums, pair_features
-- Outputs: the view frame_features
create or replace temp view frame_features as
with
candidates as not materialized (
    select *, sqrt(full_count / verb_count) * verb_weight as vote from model_candidates join model_verbs using (verb_id)
),

frame_means as (
    select frame_key, sum(vote) / (select sum(verb_weight) from model_verbs) as mean_vote,
        ln((sum(total / (verb_count + 30)) + 0.1) / (sum(independent_count / (verb_count + 30)) + 0.1)) as mean_attraction,
        sum(full_count / (verb_count + 30)) / sum(total / (verb_count + 30)) as mean_fullness
    from candidates
    group by frame_key
),

stem_votes as (select frame_key, stem_key, sum(vote) as stem_vote from candidates where stem_weight > 0 group by all having count(*) > 1),
root_votes as (select frame_key, root_key, sum(vote) as root_vote from candidates where root_weight > 0 group by all having count(*) > 1),

-- The candidates that are one label longer. A frame is likely a shorter use if that label depends on it.
superframes as (
    select verb_id, part - label_bit as part, max(total) as superframe_max,
        max(total * probability) as superframe_likely, sum(total * probability) as superframe_sum,
        max(probability * total / (greatest(count, total) + 2)) as superframe_dependence
    from candidate_members join model_arguments using (argument_id)
    group by all
),

verb_maxima as (select verb_id, max(full_count) as verb_max from model_candidates group by all),
label_maxima as (select weakest_id, max(full_count) as label_max from model_candidates group by all),

weakest_labels as (
    select argument_id as weakest_id, logit::float as min_logit, pair_features.* exclude (row_id)
    from model_arguments join pair_features using (row_id)
)

select row_id, verb_id, item_id,
    is_empty: label_count = 0,
    has_one_label: label_count = 1,
    has_three_labels: label_count = 3,
    max_logit: strongest.logit,
    log_probability,
    log_share: ln((total + 0.3) / (verb_count + 3)),
    log_full_share: ln((full_count + 0.2) / (verb_count + 3)),
    root_full_share: sqrt(full_count / (verb_count + 2)),
    root_exact_share: sqrt(exact_count / (verb_count + 2)),
    fullness: (full_count + 0.5) / (total + 1),
    frame_noise: 1 / sqrt(total + 1),
    verb_noise: 1 / sqrt(verb_count + 1),
    verb_frequency,
    has_particle,
    share_of_rarest: ln((total + 0.5) / (min_count + 1)),
    share_of_commonest: ln((total + 0.5) / (max_count + 1)),
    attraction: ln((total + 0.5) / (independent_count + 0.5)),
    superframe_max: coalesce(superframe_max, 0) / (total + 1),
    superframe_likely: sqrt(coalesce(superframe_likely, 0) / (total + 1)),
    superframe_sum: sqrt(coalesce(superframe_sum, 0) / (total + 1)),
    superframe_dependence: coalesce(superframe_dependence, 0),
    frame_rate: ln(mean_vote + 0.001),
    mean_attraction,
    mean_fullness,
    verb_arguments: sqrt(argument_count),
    verb_logit: best_logit,
    min_rate,
    max_rate,
    min_prior,
    max_prior,
    relative_to_label: if(label_count = 0, 1, (full_count + 0.1) / (label_max + 0.1)),
    relative_to_verb: (full_count + 0.1) / (verb_max + 0.1),
    stem_lift: relatives_lift(stem_vote - vote, stem_weight, mean_vote),
    root_lift: relatives_lift(root_vote - vote, root_weight, mean_vote),
    weakest_labels.* exclude (weakest_id)
from candidates
join (frame_means join model_frames using (frame_key)) using (frame_key)
join (verb_maxima join argument_sums using (verb_id)) using (verb_id)
join label_maxima using (weakest_id)
join weakest_labels using (weakest_id)
join (select argument_id as argument_id_1, logit from model_arguments) as strongest using (argument_id_1)
left join stem_votes using (frame_key, stem_key)
left join root_votes using (frame_key, root_key)
left join superframes using (verb_id, part);
