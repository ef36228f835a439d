-- Compute the label network's inputs. They are smoothed shares and ratios, and positions are relative to the label's
-- own mean, so none depends on the corpus size, on label ranks or on the word order of the language.
-- Inputs: model_pairs, pair_features, model_verbs, model_labels, label_means, label_sums
-- Outputs: the view label_features
create or replace temp view label_features as
with
votes as not materialized (from model_pairs join (select * exclude (verb_count) from model_verbs) using (verb_id)),

-- Only a verb with relatives that have the label gets a row, which keeps these tables small.
stem_votes as (select label_id, stem_key, sum(vote) as stem_vote from votes where stem_weight > 0 group by all having count(*) > 1),
word_votes as (select label_id, word_key, sum(vote) as word_vote from votes where word_weight > 0 group by all having count(*) > 1),
root_votes as (select label_id, root_key, sum(vote) as root_vote from votes where root_weight > 0 group by all having count(*) > 1)

select row_id, verb_id, label_id as item_id,
    log_share: ln((count + 0.3) / (verb_count + 3)),
    root_share: sqrt(share),
    sure_share: ln((sure_count + 0.3) / (verb_count * sure_mean + 3)),
    nonempty_share: ln((count + 0.3) / (greatest(verb_count - empty_count, count) + 3)),
    relative_share: share / max_share,
    significance: asinh((count - verb_count * rate) / sqrt(verb_count * rate + 1)),
    rival: ln(rival_ratio(sure_count, sure_mean, rival_count)),
    undiscounted: (count + 1) / (least(raw_count, verb_count) + 1),
    label_noise: 1 / sqrt(count + 1),
    verb_noise: 1 / sqrt(verb_count + 1),
    verb_frequency,
    verb_dependents: least(share_sum, 3),
    has_particle,
    label_rate,
    prior: prior_logit,
    distance: (distance_sum + 2 * distance_mean) / (count + 2) - distance_mean,
    stem_lift: relatives_lift(stem_vote - vote, stem_weight, mean_vote),
    word_lift: relatives_lift(word_vote - vote, word_weight, mean_vote),
    root_lift: relatives_lift(root_vote - vote, root_weight, mean_vote),
    pair_features.* exclude (row_id)
from votes
left join stem_votes using (label_id, stem_key)
left join word_votes using (label_id, word_key)
left join root_votes using (label_id, root_key)
join label_sums using (verb_id)
join (label_means join model_labels using (label_id)) using (label_id)
join pair_features using (row_id);
