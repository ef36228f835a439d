-- Every frame that some affirmative verb has, accepted or not, the commonest first.
with
mentions as (
    select frame, k_x from contingency where run = $run and not negated
    union all
    select frame, 0 from selections where run = $run and selected
    union all
    select frame, 0 from decisions where run = $run
)

select frame from mentions group by frame order by round(sum(k_x), 6) desc, frame;
