-- List the labels, with what the rule file's maps say about them.
-- Inputs: $run, $set_id; stored_labels, maps
-- Outputs: model_labels
create or replace temp table model_labels as
with
labels as (
    select generate_subscripts(labels, 1)::integer - 1 as label_id, unnest(labels) as label
    from stored_labels
    where set_id = $set_id
),

priors as (select *, odds_prior($run, label) as prior from labels)

select label_id, label, hash(label) as label_key, row_number() over (order by label)::integer as label_rank,
    prior, least(greatest(ln(prior / (1 - prior)), -4.6), 4.6) as prior_logit,
    mapped($run, 'position', label) is not distinct from 'subject' as is_subject
from priors;
