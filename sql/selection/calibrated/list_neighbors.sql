-- Pair each verb with the similar verbs that a dictionary lists. Each kernel is one type of similarity.
-- Inputs: $run; model_verbs, verb_folds, model_heads, dictionary_items, dictionaries
-- Outputs: verb_neighbors
create or replace temp table verb_neighbors as
with
listed as materialized (
    from model_verbs
    join verb_folds using (verb_id)
    semi join (from dictionary_items join dictionaries using (run, dictionary) where run = $run and is_calibration) using (verb)
),

-- TF-IDF vectors of the verbs' fillers. Fillers that most verbs have say little, and would make the join quadratic.
fillers as materialized (
    select label_id, head_id, ln((select count(*) from model_verbs) / count(*)) as rarity
    from model_heads
    group by all
    having count(*) between 2 and 60
),

weights as materialized (
    select verb_id, label_id, head_id, ln(1 + count) * rarity as weight from model_heads join fillers using (label_id, head_id)
),

norms as (select verb_id, sqrt(sum(weight * weight)) as norm from weights group by verb_id),

listed_weights as (
    select verb_id as neighbor_id, verb_rank, label_id, head_id, weight / norm as neighbor_weight
    from weights join norms using (verb_id) join listed using (verb_id)
),

products as (
    select verb_id, verb_rank, (sum(weight * neighbor_weight) * 1e5)::bigint as product
    from weights join listed_weights using (label_id, head_id)
    where verb_id != neighbor_id
    group by all
),

-- The product and the neighbor's rank are packed into one integer, which is cheaper to rank than a pair.
nearest as (
    select verb_id, max_product, packed >> 24 as product, (packed & ((1 << 24) - 1))::integer as verb_rank
    from (
        select verb_id, max(product) as max_product, unnest(max((product << 24) | verb_rank, 12)) as packed
        from products
        group by verb_id
    )
),

pairs as (
    select nearest.verb_id, listed.verb_id as neighbor_id, product / max_product as similarity
    from nearest join listed using (verb_rank)
    where max_product > 0
    union all
    select model_verbs.verb_id, listed.verb_id, 0 from model_verbs join listed using (stem_key)
    union all
    select model_verbs.verb_id, listed.verb_id, 0 from model_verbs join listed using (word_key)
    union all
    -- A very common ending is a suffix, not a root.
    select model_verbs.verb_id, relatives.verb_id, 0
    from model_verbs join (from listed qualify count(*) over (partition by root_key) <= 25) as relatives using (root_key)
)

select verb.verb_id, neighbor_id, neighbor.fold as neighbor_fold,
    (verb.stem_key = neighbor.stem_key)::float as stem_kernel,
    (verb.word_key = neighbor.word_key)::float as word_kernel,
    (verb.root_key = neighbor.root_key)::float as root_kernel,
    pow(similarity, 4)::float as filler_kernel,
    -- Aspect partners that `map stem` misses have similar fillers and a similar spelling.
    if(verb.has_particle = neighbor.has_particle and similarity > 0, similarity * 2 * pow(
        1 - levenshtein(verb.verb, neighbor.verb) / greatest(strlen(verb.verb), strlen(neighbor.verb)), 4
    ), 0)::float as spelling_kernel
from (select verb_id, neighbor_id, max(similarity) as similarity from pairs where verb_id != neighbor_id group by all)
join model_verbs as verb using (verb_id)
join listed as neighbor on neighbor.verb_id = neighbor_id;
