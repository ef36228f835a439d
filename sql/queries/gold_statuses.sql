-- The status in each gold of the pairs in $pairs, which is JSON.
with
pairs as materialized (
    select $run as run, unnest(from_json($pairs, '[{"verb": "varchar", "frame": "varchar"}]'), recursive := true)
)

select verb, frame, gold, gold_status from with_gold_status('pairs') where gold is not null order by gold;
