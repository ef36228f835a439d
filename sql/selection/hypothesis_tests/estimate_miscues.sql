-- Estimate the rate of each frame, or of each label, with the verbs that do not take it.
-- Inputs: $run; contingency, methods
-- Outputs: rows in miscue_rates
insert into miscue_rates
with
pairs as materialized (from contingency where run = $run),

cues as (
    select distinct frame, miscue_by, unnest(miscue_cues(miscue_by, frame)) as cue
    from (select distinct frame from pairs), (select distinct miscue_by from methods where run = $run)
    where miscue_by is not null
),

counts as (
    select {miscue_by: miscue_by, cue: cue} as cue, sum(k_x) as k, any_value(n_x) as n, any_value(n_x + n_y) as total
    from pairs join cues using (frame)
    group by miscue_by, cue, verb, negated
)

select $run, unnest(cue), rate from estimate_miscue_rates('counts');
