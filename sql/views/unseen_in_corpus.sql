-- Candidates to check in a gold: its frames in scope that no observation fills, those of the commonest verbs first.
create or replace view unseen_in_corpus as
with
observed as (select run, verb, frame, n_x from contingency semi join dictionary_items using (run, verb) where not negated),

filled_frames as (select run, gold, verb, gold_frame as frame from gold_matches('observed') where fills),

verbs as (select run, verb, any_value(n_x) as verb_count from observed group by all),

gold_frames as (
    select run, dictionary as gold, verb, item as frame
    from dictionary_items join dictionaries using (run, dictionary)
    where is_gold and measure = 'frames'
)

select
    run, gold, verb, frame, coalesce(verb_count, 0) as verb_count,
    row_number() over (partition by run, gold order by verbs.verb_count desc nulls last, verb, frame) as rank
from gold_frames
anti join filled_frames using (run, gold, verb, frame)
left join verbs using (run, verb)
order by run, gold, rank;
