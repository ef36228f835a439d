-- List the candidate frames. `total` counts the uses that contain a candidate, and `full_count` is the expected number
-- of those in which it is the full frame, because all other dependents are adjuncts.
-- Inputs: model_uses, subframes, model_arguments, argument_sums, model_verbs, model_labels
-- Outputs: model_candidates
create or replace temp table model_candidates as
with
-- A use with no label gets the id 0, so that it has a row.
use_arguments as (
    select use_id, get_argument_id(argument_offset, part) as argument_id
    from model_uses join argument_sums using (verb_id) join (from subframes where bit_count(part) = 1 or mask = 0) using (mask)
),

-- The probability that none of a use's labels is an argument.
adjunct_uses as (
    select use_id, product(1 - probability) as adjunct_probability
    from use_arguments join model_arguments using (argument_id)
    group by use_id
),

totals as (
    select verb_id, part, bit_count(part) as label_count, min(verb_count) as verb_count,
        sum(count) as total, sum(count * adjunct_probability) as adjunct_total,
        sum(count * (mask = part)::double) as exact_count, sum(subject_count) as subject_count
    from model_uses join adjunct_uses using (use_id) join model_verbs using (verb_id) join subframes using (mask)
    group by verb_id, part
    having label_count < 2 or total > greatest(label_count - 1.1::double, min(verb_count) / 1000)
),

-- A candidate has up to three labels, the likeliest first. A join for each is cheaper than an aggregate over them.
bits as (select *, lowest_bit(part) as bit_1, lowest_bit(part - bit_1) as bit_2 from totals),

candidates as (
    select *, get_argument_id(argument_offset, bit_1) as argument_id_1, get_argument_id(argument_offset, bit_2) as argument_id_2,
        get_argument_id(argument_offset, part - bit_1 - bit_2) as argument_id_3
    from bits join argument_sums using (verb_id)
),

labels as materialized (
    select argument_id, label_key, probability, 1 - probability as adjunct_probability, count
    from model_arguments join model_labels using (label_id)
    union all
    select 0, 0, 1, 1, null
)

select row_number() over ()::integer as row_id, verb_id, part, label_count, total, exact_count, subject_count >= total / 3 as has_subject,
    argument_id_1, argument_id_2, argument_id_3, greatest(argument_id_1, argument_id_2, argument_id_3) as weakest_id,
    xor(xor(first.label_key, second.label_key), third.label_key) as frame_key,
    ln(first.probability * second.probability * third.probability)::float as log_probability,
    adjunct_total / (first.adjunct_probability * second.adjunct_probability * third.adjunct_probability) as full_count,
    coalesce(first.count, 1) * coalesce(second.count, 1) * coalesce(third.count, 1)
        / pow(verb_count, label_count - 1) as independent_count,
    least(first.count, second.count, third.count, verb_count) as min_count,
    coalesce(greatest(first.count, second.count, third.count), verb_count) as max_count
from candidates
join labels as first on first.argument_id = argument_id_1
join labels as second on second.argument_id = argument_id_2
join labels as third on third.argument_id = argument_id_3;
