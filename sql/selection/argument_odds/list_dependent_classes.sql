-- A dependent class is a verb, label and note. `prior` is that of the label with the note, `label_prior` that of the
-- label alone.
-- Inputs: $run; odds_dependents, odds_names, maps
-- Outputs: temp table dependent_classes
create or replace temp table dependent_classes as
with
classes as materialized (select verb_id, label_id, note, count(*) as count from odds_dependents group by all),

labels as materialized (select id as label_id, name as label from odds_names where name_type = 'label'),

label_priors as (select *, odds_prior($run, label) as label_prior from labels),

note_priors as (
    select label_id, note, odds_prior($run, label || ' ' || note) as prior
    from (select distinct label_id, note from classes where note is not null) join labels using (label_id)
)

select verb_id, label_id, name as verb, label, note, count, coalesce(prior, label_prior) as prior, label_prior
from classes
join odds_names on name_type = 'verb' and id = verb_id
join label_priors using (label_id)
left join note_priors using (label_id, note);
