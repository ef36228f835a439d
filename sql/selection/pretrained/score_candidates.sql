-- Combine the estimates for a frame and for its least likely label into one score from 0 to 1.
-- Inputs: $threshold, $empty, $label_boost; model_candidates, model_arguments, model_verbs, label_estimates, frame_estimates
-- Outputs: candidate_scores
create or replace temp table candidate_scores as
with
labels as materialized (
    select argument_id, logistic(label_estimates.logit) as label_estimate from label_estimates join model_arguments using (row_id)
    union all
    select 0, 1
),

members as (
    select row_id, verb_id, part, frame_key, total, exact_count, full_count, has_subject, logistic(logit) as probability,
        least(first.label_estimate, second.label_estimate, third.label_estimate) as label_probability,
        argument_id_1, argument_id_2, argument_id_3, first.label_estimate as estimate_1, second.label_estimate as estimate_2
    from model_candidates
    join frame_estimates using (row_id)
    join labels as first on first.argument_id = argument_id_1
    join labels as second on second.argument_id = argument_id_2
    join labels as third on third.argument_id = argument_id_3
),

estimates as materialized (
    select row_id, verb_id, part, frame_key, total, exact_count, full_count, has_subject, probability, label_probability,
        case label_probability when estimate_1 then argument_id_1 when estimate_2 then argument_id_2 else argument_id_3 end as weakest_id
    from members
),

-- A single use says nothing where the corpus is too small to give the labels' usual rates.
corpus as (select sum(verb_count) / (sum(verb_count) + 1000) as single_use_factor from model_verbs),

best_frames as (select weakest_id, max(probability) as best_probability from estimates group by all)

select verb_id, part, frame_key, exact_count, has_subject,
    round(case
        when part = 0 then greatest(probability, least($threshold * full_count / (verb_count * $empty + 1e-9), 1))
        else greatest(
            -- An unlikely label lowers the score, and a likely one raises that of its best frame.
            if(total < 2, single_use_factor, 1) * (
                probability * least(label_probability / 0.3, 1)
                + if(probability = best_probability, (1 - probability) * $label_boost * greatest(label_probability - 0.3, 0), 0)
            ),
            -- A common frame of likely arguments stays, even if dictionaries would list only a longer one.
            label_probability * least(1.25 * full_count / (greatest(verb_count - empty_count, full_count) + 3), 0.5)
        )
    end, 3) as score
from estimates join model_verbs using (verb_id) join best_frames using (weakest_id) cross join corpus;
