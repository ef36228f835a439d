-- `random` chooses a rejected frame's heir by seeded hashes of the verb and the frame, so row order has no effect. The
-- prime modulus mixes all their bits.
-- Inputs: the table named by `tested`, from test_round
-- Outputs: temp macro choose_heirs
create or replace temp macro choose_heirs(tested, seed) as table
with
frames as materialized (
    select frame, md5_number_lower(concat_ws(' ', seed, frame)) as frame_hash,
        [without_label(frame, label) for label in list_sort(list_distinct(labels_of(frame)))] as subsets
    from (select distinct frame from query_table(tested) where not survives)
)

select *, case
    when not survives then subsets[(xor(verb_hash, frame_hash) % 1000003)::integer % len(subsets) + 1]
end as heir
from query_table(tested) left join frames using (frame);
