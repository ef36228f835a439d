-- Count the dictionary frames with a position that no label in scope fills, within the run's verb list if it has one.
-- Inputs: $run; dictionary_frames, dictionary_slots, dictionary_items, listed_verbs
-- Outputs: one row per affected dictionary: its name, unscoped frames, all frames, an example, verbs with no item under
-- any measure
with
entries as materialized (
    select dictionary, verb, frame
    from dictionary_frames
    where run = $run
        and (verb in (select verb from listed_verbs where run = $run) or not exists (from listed_verbs where run = $run))
),

unscoped as (
    select distinct dictionary, frame, true as is_unscoped
    from (select *, unnest(labels_of(frame)) as name from (select distinct dictionary, frame from entries))
    anti join (from dictionary_slots where run = $run and measure = 'frames') using (dictionary, name)
),

compared_verbs as (select distinct dictionary, verb, true as is_compared from dictionary_items where run = $run)

select
    dictionary, count(is_unscoped) as unscoped_count, count(*),
    min(verb || ': ' || frame) filter (is_unscoped), count(distinct verb) filter (is_compared is null)
from entries
left join unscoped using (dictionary, frame)
left join compared_verbs using (dictionary, verb)
group by dictionary
having unscoped_count > 0
order by dictionary;
