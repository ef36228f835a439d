-- Count each verb's uses by mask, without the dependents whose note marks them as adjuncts.
-- Inputs: $set_id; stored_cues, label_removals, frame_masks
-- Outputs: model_uses
create or replace temp table model_uses as
with
-- Materialized, or the planner would sum all cues before the join.
changed_cues as materialized (
    select verb_id, frame_id, removed_bits, weight
    from stored_cues join label_removals using (document_id, sentence, token)
    where set_id = $set_id
),

moves as materialized (
    select verb_id, mask, mask & ~removed_bits as new_mask, weight as count from frame_masks join changed_cues using (verb_id, frame_id)
),

changes as (
    select verb_id, mask, count from frame_masks
    union all
    select verb_id, mask, -count from moves
    union all
    select verb_id, new_mask, count from moves
),

uses as (
    select verb_id, mask & ~1 as mask, round_double(sum(count), 4) as count, round_double(sum(count * (mask & 1)), 4) as subject_count
    from changes
    group by all
)

select row_number() over ()::integer as use_id, * from uses where count > 0;
