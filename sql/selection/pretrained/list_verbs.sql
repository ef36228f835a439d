-- List the affirmative verbs, with the keys of their relatives: aspect partners (stem), the same verb with or without
-- a particle (word), and prefixed verbs of one root.
-- Inputs: $set_id; stored_counts, stored_frames, stored_verbs, get_stem
-- Outputs: model_verbs
create or replace temp table model_verbs as
with
empty_frame as (select frame_id from stored_frames where set_id = $set_id and frame = '<empty>'),

totals as (
    select verb_id, max(verb_count) as verb_count, sum(if(frame_id = (from empty_frame), pair_count, 0)) as empty_count
    from stored_counts
    where set_id = $set_id and not negated
    group by verb_id
),

words as (select *, split_part(verb, ' ', 1) as word from totals join stored_verbs using (verb_id) where set_id = $set_id),

verbs as materialized (
    select verb_id, verb, verb_count, empty_count, contains(verb, ' ') as has_particle,
        verb_count / (verb_count + 10) as verb_weight,  -- in means over verbs: a rare verb's shares are noisy
        hash(get_stem(verb)) as stem_key, hash(word) as word_key, hash(right(word, 5), has_particle) as root_key
    from words
),

stem_sums as (select stem_key, sum(verb_weight) as stem_sum from verbs group by all),
word_sums as (select word_key, sum(verb_weight) as word_sum from verbs group by all),
root_sums as (select root_key, sum(verb_weight) as root_sum from verbs group by all)

select verbs.*,
    ln(least(verb_count / (select sum(verb_count) from verbs), 0.005) + 2e-5) as verb_frequency,
    stem_sum - verb_weight as stem_weight, word_sum - verb_weight as word_weight, root_sum - verb_weight as root_weight
from verbs join stem_sums using (stem_key) join word_sums using (word_key) join root_sums using (root_key);
