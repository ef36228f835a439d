-- Sum the dependents for each verb and label. `count` is discounted by the notes, `sure_count` leaves out ambiguous
-- dependents, and `solo_count` is that of the frame with no other label.
-- Inputs: $set_id; model_dependents, model_notes, model_verbs, model_labels, stored_counts
-- Outputs: model_pairs
create or replace temp table model_pairs as
with
sums as (
    select verb_id, label_id, sum(count) as raw_count,
        sum(unshared_count * coalesce(discount * is_evidence::integer, 1)) as sure_count,
        sum(columns(['count', 'fronted_count', 'adjacent_count', 'distance_sum']) * coalesce(discount, 1)) as "\0"
    from model_dependents left join model_notes using (label_id, note_id)
    group by all
),

solo_frames as (select frame_id, label_id from stored_frames join model_labels on frame = label where set_id = $set_id),

solos as (
    select verb_id, label_id, pair_count as solo_count
    from stored_counts join solo_frames using (frame_id)
    where set_id = $set_id and not negated
)

-- A label that repeats in one clause must not have a share above 1.
select row_number() over ()::integer as row_id,
    verb_id, label_id, raw_count, fronted_count, adjacent_count, distance_sum, verb_count,
    least(sums.count, verb_count) as count,
    least(sure_count, verb_count) as sure_count,
    coalesce(solo_count, 0) as solo_count,
    least(sums.count, verb_count) / (verb_count + 3) as share,
    sqrt(least(sums.count / verb_count, 1)) * verb_weight as vote
from sums join model_verbs using (verb_id) left join solos using (verb_id, label_id);
