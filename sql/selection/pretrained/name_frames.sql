-- Name each distinct candidate, without and with the subject, and give the range of its labels' rates and priors.
-- Inputs: model_candidates, model_arguments, model_labels, label_means
-- Outputs: model_frames
create or replace temp table model_frames as
with
frames as materialized (select frame_key, min(row_id) as row_id from model_candidates group by frame_key),

members as (
    select frames.frame_key, unnest([argument_id_1, argument_id_2, argument_id_3]) as argument_id
    from model_candidates join frames using (row_id)
),

labels as (
    select frame_key, list(label) as labels, min(label_rate) as min_rate, max(label_rate) as max_rate,
        min(prior_logit) as min_prior, max(prior_logit) as max_prior
    from model_arguments join members using (argument_id) join model_labels using (label_id) join label_means using (label_id)
    group by all
)

select frame_key, row_number() over ()::integer as item_id, frame_of(coalesce(labels, [])) as frame,
    frame_of(list_concat(labels, (select min(label, 1) from model_labels where is_subject))) as frame_with_subject,
    coalesce(columns('_rate$'), ln(1 + 1e-4)), coalesce(columns('_prior$'), 0)
from frames left join labels using (frame_key);
