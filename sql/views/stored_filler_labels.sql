-- The name and function of each `label_id` of `stored_fillers`. Rules that put the subject in frames name its label in `map position`.
create or replace view stored_filler_labels as
with
subject_patterns as (
    select run, string_agg('(?:' || pattern || ')', '|') as subject_pattern
    from maps
    where map = 'position' and value = 'subject'
    group by run
),

labels as (select set_id, generate_subscripts(labels, 1)::integer - 1 as label_id, unnest(labels) as label from stored_labels)

select run, false as is_subject, label_id, label, case when regexp_full_match(label, subject_pattern) then 'subj' end as function
from labels join stored_runs using (set_id) left join subject_patterns using (run)
union all
select run, true, word_id, word, 'subj'
from stored_words
join (select distinct set_id, subject_id as word_id from stored_feature_counts) using (set_id, word_id)
join stored_runs using (set_id);
