-- The lexicon's frames of $verbs, or of all if that is null, in the order in which they illustrate a schema: the
-- commonest first, where each label counts fourfold, so that a full frame precedes its shorter uses unless it is rare.
select verb, frame
from lexicon
where run = $run and ($verbs::varchar[] is null or list_contains($verbs::varchar[], verb))
order by verb, count * 4 ** len(labels_of(frame)) desc, frame;
