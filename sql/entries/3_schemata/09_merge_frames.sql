-- Assign each accepted frame to a schema. Each frame is extended greedily, commonest position first, by every position
-- that is compatible with all that it has. A clause alternates with at most one of them, its host, and then shares that
-- position. A frame joins the extension that covers most uses. Subjectless frames are merged apart from the others.
-- Inputs: masked_frames, position_relations
-- Outputs: temp table merged_frames
create or replace temp table merged_frames as
with
clauses as (
    select verb_id, position_bit as clause_bit, alternating_mask as host_mask from position_relations where position = 'clause'
),

groups as materialized (
    select verb_id, subjectless, bit_or(position_mask) as group_mask,
        coalesce(any_value(clause_bit), 0) as clause_bit, coalesce(any_value(host_mask), 0) as host_mask
    from masked_frames left join clauses using (verb_id)
    group by all
),

steps as (
    select verb_id, subjectless, clause_bit, host_mask,
        list_sort(list({mask: position_bit, compatible_mask: compatible_mask})) as steps
    from groups join position_relations using (verb_id)
    where group_mask & position_bit != 0
    group by all
),

extensions as (
    select distinct verb_id, subjectless, clause_bit, host_mask, list_reduce(
        steps,
        lambda extension, step: {
            mask: if(
                extension.mask & ~step.compatible_mask = 0
                    and ((extension.mask | step.mask) & clause_bit = 0 or bit_count((extension.mask | step.mask) & host_mask) <= 1),
                extension.mask | step.mask,
                extension.mask
            ),
            compatible_mask: 0::bigint
        },
        {mask: position_mask, compatible_mask: 0::bigint}
    ).mask as schema_mask
    from (select distinct verb_id, subjectless, position_mask from masked_frames where position_mask != 0)
    join steps using (verb_id, subjectless)
),

covers as materialized (
    select frame_index, verb_id, subjectless, position_mask, count, schema_mask, clause_bit,
        if(schema_mask & clause_bit != 0, schema_mask & host_mask, 0) as host_bit
    from masked_frames join extensions using (verb_id, subjectless)
    where position_mask & ~schema_mask = 0
),

ranked as (
    from covers
    join (
        select verb_id, subjectless, schema_mask, round_double(sum(count), 6) as coverage from covers group by all
    ) using (verb_id, subjectless, schema_mask)
),

choices as materialized (
    select frame_index, verb_id, subjectless, arg_max(schema_mask, (coverage, -schema_mask)) as schema_mask
    from ranked
    where position_mask != 0
    group by all
),

choice_totals as (
    select
        verb_id, subjectless, schema_mask, round_double(sum(count), 6) as count,
        bit_count(schema_mask & ~host_bit) = 1
            or bit_and(position_mask | if(position_mask & clause_bit != 0, host_bit, 0)) = 0 as admits_empty
    from covers semi join choices using (frame_index, schema_mask)
    group by verb_id, subjectless, schema_mask, host_bit, clause_bit
),

-- A frame with no position would make every position optional. It joins the commonest schema only if that has
-- one position, or no obligatory one.
empty_choices as (
    select frame_index, verb_id, subjectless, arg_max(schema_mask, (choice_totals.count, -schema_mask)) as schema_mask
    from masked_frames join choice_totals using (verb_id, subjectless)
    where position_mask = 0
    group by all
    having arg_max(admits_empty, (choice_totals.count, -schema_mask))
),

frames as (
    select masked_frames.*, coalesce(schema_mask, 0) as schema_mask, clause_bit,
        if(schema_mask & clause_bit != 0, schema_mask & host_mask, 0) as host_bit
    from masked_frames
    join groups using (verb_id, subjectless)
    left join (from choices union all from empty_choices) using (frame_index, verb_id, subjectless)
)

select *, dense_rank() over (order by verb_id, subjectless, schema_mask)::integer as schema_id from frames;
