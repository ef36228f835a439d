-- Decide how each two positions of a verb relate. They combine if an accepted frame has both, or 30% of the rarer one's
-- uses do. Weaker evidence, which is 16% of those uses or one use and `map position_pair`, counts only beside a position
-- that a fifth of the verb's uses fill: two marginal phrases usually belong to different senses.
-- A clause alternates with a phrase that it avoids, if the map or a correlate shows that the phrase can be a proposition.
-- Inputs: $run; frame_arguments, masked_frames, projected_uses, verb_labels, correlates
-- Outputs: temp table position_relations
create or replace temp table position_relations as
with
accepted as materialized (
    select masked_frames.verb_id, position_bit, min(position) as position, bit_or(position_mask) as accepted_mask
    from frame_arguments join masked_frames using (frame_index)
    where position_bit != 0
    group by all
),

uses as materialized (select verb_id, position_mask, sum(count) as count from projected_uses group by all),

position_uses as materialized (
    select verb_id, position_bit, position_mask, count from uses join accepted using (verb_id) where position_mask & position_bit != 0
),

positions as materialized (
    select verb_id, position_bit, position, accepted_mask, coalesce(count, 0) as count, verb_count, correlate_count
    from accepted
    left join (select verb_id, position_bit, sum(count) as count from position_uses group by all) using (verb_id, position_bit)
    left join (select verb_id, sum(count) as verb_count from uses group by all) using (verb_id)
    left join (
        select verb_id, class_bit as position_bit, sum(count) as correlate_count
        from verb_labels join correlates using (verb_id, label_id)
        group by all
    ) using (verb_id, position_bit)
),

observed as (
    select verb_id, position_uses.position_bit, other.position_bit as other_bit, sum(position_uses.count) as pair_count
    from position_uses join accepted as other using (verb_id)
    where position_mask & other.position_bit != 0 and other.position_bit != position_uses.position_bit
    group by all
),

pairs as (
    select
        verb_id, own.position_bit, other.position_bit as other_bit, own.position, other.position as other_position,
        own.accepted_mask & other.position_bit != 0 as is_accepted,
        greatest(own.count * other.count / own.verb_count, 1e-9) as expected_count, least(own.count, other.count) as rarer_count,
        greatest(own.count, other.count) / own.verb_count as commoner_share,
        if(own.position = 'clause', other.correlate_count / other.count, own.correlate_count / own.count) as correlate_share
    from positions as own join positions as other using (verb_id)
    where own.position_bit != other.position_bit
),

open_pairs as materialized (
    select *, is_accepted or pair_count >= greatest(3, 0.3 * rarer_count, 0.7 * expected_count) as combines,
        'clause' in (position, other_position) as has_clause
    from pairs left join observed using (verb_id, position_bit, other_bit)
    where combines or has_clause or (commoner_share >= 0.2 and pair_count >= 1)
),

-- Matching a pattern is slow, so only the pairs that need it are looked up, each in one order.
declared_pairs as materialized (
    select *, mapped($run, 'position_pair', frame_of([ltrim(position, '='), ltrim(other_position, '=')])) as declaration
    from (select distinct position, other_position from open_pairs where combines is not true and position < other_position)
),

declarations as (from declared_pairs union all select other_position, position, declaration from declared_pairs),

relations as (
    select
        verb_id, position_bit, other_bit,
        case
            when combines then 'combine'
            when declaration = 'combine' and pair_count >= 1 then 'combine'
            when declaration = 'exclude' then null
            when has_clause and (declaration = 'alternate' or correlate_share >= 0.02)
                then if(coalesce(pair_count, 0) < 0.7 * expected_count, 'alternate', null)
            when pair_count >= greatest(2, 0.16 * rarer_count, 0.5 * expected_count) then 'combine'
        end as relation
    from open_pairs left join declarations using (position, other_position)
),

masks as (
    select verb_id, position_bit, bit_or(other_bit) as compatible_mask, bit_or(if(relation = 'alternate', other_bit, 0)) as alternating_mask
    from relations
    where relation is not null
    group by all
)

select verb_id, position_bit, position, coalesce(compatible_mask, 0) as compatible_mask, coalesce(alternating_mask, 0) as alternating_mask
from accepted left join masks using (verb_id, position_bit);
