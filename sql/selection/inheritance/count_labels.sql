-- Count each verb's labels, to break ties between heirs.
-- Inputs: inheritance_observed
-- Outputs: temp table inheritance_labels
create or replace temp table inheritance_labels as
select verb_key, label, round(sum(count), 6) as label_count
from (select verb_key, unnest(labels_of(frame)) as label, count from inheritance_observed)
group by all;
