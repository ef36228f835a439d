-- Inputs: $run, $threshold; copied_verdicts
-- Outputs: restored_verdicts
create or replace temp table restored_verdicts as select $run as run, *, score >= $threshold as accepted from copied_verdicts;
