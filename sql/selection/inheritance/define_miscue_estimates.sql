-- Estimate rates by frame from the current round's counts, because an heir may never have been observed.
-- Inputs: the table named by `frame_totals`; inheritance_configs, inheritance_verbs, miscue_rates
-- Outputs: temp macro estimate_round_miscues
create or replace temp macro estimate_round_miscues(frame_totals) as table
with
frames as materialized (select distinct run, config_id, frame from query_table(frame_totals) join inheritance_configs using (config_id)),

counts as (
    select (config_id, frame) as cue, count as k, n_x as n, n_x + n_y as total
    from query_table(frame_totals) join inheritance_configs using (config_id) join inheritance_verbs using (verb_key)
    where miscue_by = 'frame'
)

select config_id, frame, coalesce(by_frame.rate, by_label.miscue) as estimate
from frames
join inheritance_configs using (run, config_id)
left join frame_miscues('frames') as by_label using (run, miscue_by, frame)
left join estimate_miscue_rates('counts') as by_frame on by_frame.cue = (config_id, frame);
