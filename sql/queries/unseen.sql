-- The best candidates to check in a gold, each with the observed frame that comes nearest to it. A frame with a
-- position that the rules never fill, for any verb, says little about the gold, and comes last.
with
observed as (select verb, frame, k_x from contingency where run = $run and not negated),

given_labels as (select distinct unnest(labels_of(frame)) as label from (select distinct frame from observed)),

fillers as (
    select slot, label
    from (
        select slot, unnest(labels) as label
        from dictionary_slots
        where run = $run and dictionary = $gold and measure = 'frames' and name = slot
    )
    semi join given_labels using (label)
),

best as materialized (
    select verb, frame, verb_count, rank, count(*) over () as total,
        list_has_all((select coalesce(list(distinct slot), []) from fillers), labels_of(frame)) as observable
    from unseen_in_corpus
    where run = $run and gold = $gold
    order by verb_count > 0 desc, observable desc, rank
    limit $limit
),

shared as (
    select verb, listed.frame, seen.frame as nearest, any_value(k_x) as nearest_count,
        least(count(distinct slot), count(distinct label)) as filled
    from (select verb, frame, unnest(labels_of(frame)) as slot from best) as listed
    join fillers using (slot)
    join (select *, unnest(labels_of(frame)) as label from observed semi join best using (verb)) as seen using (verb, label)
    group by all
),

-- Where no frame shares a position with it, the verb's shortest is the nearest.
choices as (
    from shared
    union all
    select verb, best.frame, observed.frame, k_x, 0 from best join observed using (verb)
),

nearest as (
    from choices
    qualify row_number() over (
        partition by verb, frame order by filled desc, len(labels_of(nearest)), nearest_count desc, nearest
    ) = 1
)

select verb, frame, verb_count, observable, nearest, coalesce(nearest_count, 0) as nearest_count, total
from best left join nearest using (verb, frame)
order by verb_count > 0 desc, observable desc, rank;
