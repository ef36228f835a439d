-- The best candidates to add to a gold, and how many there are.
select verb, frame, count, score, decided_by, verb_listed, count(*) over () as total
from missing_from_gold
where run = $run and gold = $gold
order by rank
limit $limit;
