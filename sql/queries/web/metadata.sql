-- The documents' metadata keys, each with its $limit commonest values.
select key, list(value order by document_count desc, value)[:$limit] as metadata_values
from (
    select key, value, count(*) as document_count
    from (select unnest(map_entries(metadata), recursive := true) from documents where run = $run)
    group by all
)
group by key
order by count(*) = 1, count(*), key;
