-- A config is one test at one cutoff. Integer keys for configs and verbs make the rounds fast.
-- Inputs: $run; methods, cutoffs
-- Outputs: temp table inheritance_configs
create or replace temp table inheritance_configs as
select row_number() over ()::integer as config_id, run, statistic, cutoff_id, method, critical, miscue, miscue_by, cutoffs as cutoff
from methods join cutoffs using (run)
where run = $run and critical is not null;
