-- Format 3 stores an argument's note as a word id.
-- Inputs: stored_arguments and stored_words in format 2
-- Outputs: the same in format 3
insert into stored_words
with
notes as (select distinct set_id, note as word from stored_arguments where note is not null),

last_ids as (select set_id, max(word_id) as last_id from stored_words group by set_id)

select set_id, coalesce(last_id, -1) + row_number() over (partition by set_id order by word), word
from notes anti join stored_words using (set_id, word) left join last_ids using (set_id);

create or replace table stored_arguments as
select
    set_id, document_id, sentence, token, dependent, label_id, head_id, word_id as note_id, counted, gold, verb_id, negated,
    weight, form_id, first_token, last_token
from (select *, rowid as row_index, note as word from stored_arguments)
left join stored_words using (set_id, word)
order by row_index;
