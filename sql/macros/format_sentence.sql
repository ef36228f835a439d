-- A sentence in a location: its id, or else its number. `#` marks an id that could be taken for another sentence's number.
create or replace macro format_sentence(sentence, sent_id) as
case
    when sent_id is null or sent_id = sentence::varchar then sentence::varchar
    when regexp_full_match(sent_id, '\d+(:\d+)?') then '#' || sent_id
    else sent_id
end;
