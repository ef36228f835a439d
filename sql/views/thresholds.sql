-- The least score that each of a run's statistics accepts.
create or replace view thresholds as
with options as (
    select run, statistic, max(number) filter (option = 'threshold') as threshold,
        max(number) filter (option = 'confidence') as confidence
    from method_options
    group by all
)

select run, statistic, coalesce(critical, threshold, round(-log10(1 - confidence), 9)) as threshold
from methods left join options using (run, statistic);
