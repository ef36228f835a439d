-- Number the possible subjects in alphabetical order, after `<none>`, which is 0. A subject is a label or a cue's word.
-- Inputs: $set_id; stored_feature_counts, stored_words, label_classes
-- Outputs: temp table subjects
create or replace temp table subjects as
with
counts as (select subject_id, sum(count) as count from stored_feature_counts where set_id = $set_id group by all),

names as (
    select word as subject, subject_id, null as label_id, count
    from (from stored_words where set_id = $set_id) join counts on word_id = subject_id
    union all
    select label, null, label_id, if(class = 'subject', coalesce(label_count, 0), null) from label_classes
)

select *, if(subject = '<none>', 0, dense_rank() over (order by subject))::integer as subject_index from names;
