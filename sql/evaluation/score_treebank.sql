-- Score each statistic on every word with a gold mark, including words that no rule matches. Baseline 1 predicts
-- adjunct for all.
-- Inputs: $run, $gold, $statistics, $selected; treebank_gold_marks, treebank_words
-- Outputs: rows in stored_treebank_scores
insert into stored_treebank_scores
with
scored_statistics as (select unnest($statistics) as statistic, generate_subscripts($statistics, 1) as position),

predictions as (
    select statistic, position, gold, statistic != 'baseline 1' and argument as decision
    from treebank_gold_marks cross join scored_statistics left join treebank_words using (statistic, document_id, sentence, dependent)
)

select $run, $gold, statistic, position, statistic = $selected,
    count(*), count(decision), count(*) filter (decision = gold)
from predictions
group by statistic, position;
