-- The frames that the selected statistic accepts at the main cutoff, overruled by the user's own decisions.
-- Queries that need no order read this view, since DuckDB keeps the sort of `lexicon` in a subquery.
create or replace view stored_lexicon as
with
observed as (select run, verb, frame, k_x from contingency where not negated),

overruled as (
    select run, verb, frame, effects.count, coalesce(decisions.accepted, effects.accepted) as accepted
    from decisions full join stored_label_effects as effects using (run, verb, frame)
)

select run, verb, frame, count, score, 'statistic' as decided_by
from (from selections where selected and accepted) anti join overruled using (run, verb, frame)
union all
select
    run, verb, frame, coalesce(overruled.count, learned.count, k_x, 0), score,
    case when overruled.accepted is null then 'statistic' else 'user' end
from overruled
left join (from selections where selected) as learned using (run, verb, frame)
left join observed using (run, verb, frame)
where coalesce(overruled.accepted, learned.accepted);
