-- Each predicate that has a schema. `aspects` lists the values that a tenth of its uses show, from the commonest.
create or replace view entries as
with
schema_counts as (
    select run, verb, count(*) filter (not idiom) as schema_count, count(*) filter (idiom) as idiom_count
    from stored_schemata
    group by all
),

aspect_counts as (
    select run, verb, word as aspect, count
    from (select set_id, verb_id, aspect_id as word_id, sum(count) as count from stored_feature_counts group by all)
    join stored_runs using (set_id)
    join stored_verbs using (set_id, verb_id)
    left join stored_words using (set_id, word_id)
),

-- Sorted as lists, since an ordered aggregate is several times slower.
verbs as (
    select run, verb, round(sum(count), 6) as count, sum(count) filter (aspect is not null) as known_count,
        list_sort(list({negated_count: -count, aspect: aspect}) filter (aspect is not null)) as ranked
    from aspect_counts
    group by all
)

select run, verb, coalesce(count, 0) as count,
    coalesce([item.aspect for item in ranked if -item.negated_count >= 0.1 * known_count], []) as aspects,
    schema_count, idiom_count
from schema_counts left join verbs using (run, verb)
order by run, verb;
