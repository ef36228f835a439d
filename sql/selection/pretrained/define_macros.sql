-- Outputs: the temporary macros relatives_lift, evidence_ratio, logistic, label_probability, lowest_bit and get_argument_id
-- The log ratio of the mean vote of a verb's relatives to that of all verbs. It is 0 for a verb without relatives.
create or replace temp macro relatives_lift(vote_sum, weight_sum, mean_vote) as
ln(((coalesce(vote_sum, 0) + 0.3 * mean_vote) / (weight_sum + 0.3) + 0.03) / (mean_vote + 0.03));

-- A label's proportion of unambiguous uses with one verb, relative to that with all verbs.
create or replace temp macro evidence_ratio(sure_count, count, sure_mean) as (sure_count + 1) / (count * sure_mean + 1);

-- Rounding hides the last bits, which depend on the order of parallel sums.
create or replace temp macro logistic(logit) as round_double(1 / (1 + exp(-logit::double)), 5);

create or replace temp macro label_probability(logit) as least(logistic(logit), 0.97);

create or replace temp macro lowest_bit(mask) as mask & -mask;

-- The `argument_id` of a verb's label with the bit `label_bit`, or 0 for no label.
create or replace temp macro get_argument_id(argument_offset, label_bit) as
(argument_offset + bit_count(label_bit - 1)) * (label_bit > 0)::integer;
