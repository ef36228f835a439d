-- Format 2 numbers the head lemmas, and adds subjects, aspects, and each argument's verb, weight, form and extent.
-- Format 1 recorded no subject, aspect, form or extent, so those are null.
-- Inputs: stored_cues and stored_arguments in format 1
-- Outputs: the same in format 2, stored_words, stored_feature_counts
create table stored_words as
select set_id, (row_number() over (partition by set_id order by head) - 1)::integer as word_id, head as word
from (select distinct set_id, head from stored_arguments);

create or replace table stored_arguments as
with cues as (select distinct set_id, document_id, sentence, token, verb_id, negated from stored_cues)

select
    set_id, document_id, sentence, token, dependent, label_id, word_id as head_id, note, counted, gold, verb_id, negated,
    if(dependent = token, 1, 1 / count(*) over (partition by set_id, document_id, sentence, token, dependent))::float as weight,
    null::integer as form_id, null::integer as first_token, null::integer as last_token
from (select *, rowid as row_index, head as word from stored_arguments)
join stored_words using (set_id, word)
join cues using (set_id, document_id, sentence, token)
order by row_index;

alter table stored_cues add column subject_id integer;
alter table stored_cues add column subject_head_id integer;
alter table stored_cues add column aspect_id integer;

create table stored_feature_counts as
select set_id, verb_id, frame_id, null::integer as subject_id, null::integer as aspect_id, pair_count as count
from stored_counts
where not negated;
