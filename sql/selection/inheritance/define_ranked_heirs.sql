-- `frequency` chooses the subset with the highest observed count as a rejected frame's heir. `entropy` chooses the
-- subset that could inherit most from this round's rejected frames, a greedy step to the lowest entropy. On a tie, both
-- drop the label that is rarest with the verb.
-- Inputs: the table named by `tested`, from test_round; inheritance_labels, inheritance_observed
-- Outputs: temp macro choose_heirs
create or replace temp macro choose_heirs(tested, ranking) as table
with
rejected as materialized (from query_table(tested) where not survives),

subsets as (
    select frame, label, without_label(frame, label) as heir
    from (select frame, unnest(list_distinct(labels_of(frame))) as label from (select distinct frame from rejected))
),

-- Configs share most of their rejected frames.
candidates as materialized (
    select verb_key, frame, heir, label_count, coalesce(observed_count, 0) as direct_count
    from (select distinct verb_key, frame from rejected)
    join subsets using (frame)
    join inheritance_labels using (verb_key, label)
    left join (select verb_key, frame as heir, count as observed_count from inheritance_observed) using (verb_key, heir)
),

-- Windows spill to disk, where a join to the sums and arg_max would run out of memory.
choices as (
    select *, round(direct_count + sum(count) over (partition by config_id, verb_key, heir), 6) as potential_count
    from rejected join candidates using (verb_key, frame)
)

select config_id, verb_key, frame, count, cut, score, heir
from choices
qualify rank() over (
    partition by config_id, verb_key, frame
    order by if(ranking = 'frequency', direct_count, potential_count) desc, direct_count desc, potential_count desc, label_count, heir desc
) = 1
union all
select config_id, verb_key, frame, count, cut, score, null from query_table(tested) where survives;
