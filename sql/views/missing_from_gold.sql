-- Candidates to add to a gold: frames of the lexicon, in scope, that it lacks. Those of verbs that it lists come
-- first, and then the best attested.
create or replace view missing_from_gold as
with learned as (from stored_lexicon)

select
    run, gold, verb, frame, count, score, decided_by, gold_status = 'not listed' as verb_listed,
    row_number() over (partition by run, gold order by verb_listed desc, score desc, count desc, verb, frame) as rank
from with_gold_status('learned')
where gold_status in ('not listed', 'verb not listed')
order by run, gold, rank;
