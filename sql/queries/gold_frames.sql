-- The golds' frames in scope, of $verbs or of all, each with its status in the run and the frames that give it that.
-- A frame that has only counts passed from others is rejected, not unseen. If a gold has the verb with no frame in
-- scope, its other frames are listed, since they are why the verb's frames are `not listed` there.
with
verdicts as materialized (
    select run, verb, frame, count, accepted
    from frame_verdicts
    where run = $run and ($verbs::varchar[] is null or list_contains($verbs::varchar[], verb))
),

filled as (
    select gold, verb, gold_frame as frame, if(bool_or(accepted), 'learned', 'rejected') as status,
        coalesce(
            list(verdicts.frame order by count desc, verdicts.frame) filter (accepted),
            list(verdicts.frame order by count desc, verdicts.frame)
        ) as matches
    from gold_matches('verdicts') join verdicts using (run, verb, frame)
    where fills
    group by all
),

golds as (select run, dictionary from dictionaries where run = $run and is_gold),

listed as materialized (
    select dictionary as gold, verb, item as frame
    from dictionary_items join golds using (run, dictionary)
    where ($verbs::varchar[] is null or list_contains($verbs::varchar[], verb)) and measure = 'frames'
),

unscoped as (
    select dictionary as gold, verb, frame
    from dictionary_frames join golds using (run, dictionary)
    where $verbs::varchar[] is null or list_contains($verbs::varchar[], verb)
)

select gold, verb, frame, coalesce(status, 'never seen') as status, coalesce(matches, []) as matches
from listed left join filled using (gold, verb, frame)
union all
select gold, verb, frame, 'out of scope', [] from unscoped anti join listed using (gold, verb)
order by verb, gold, frame;
