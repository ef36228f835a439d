-- The affirmative dependents of an observation set, summed by verb, label and head. `counted_weight` is of those that
-- are in frames, and `sure_count` of those that have a head word and one possible label.
create or replace macro count_triples(observation_set) as table
select verb_id, label_id, head_id, sum(weight * counted::float) as counted_weight,
    sum((weight = 1 and dependent != token)::float)::integer as sure_count
from stored_arguments
where set_id = observation_set and not negated
group by all;
