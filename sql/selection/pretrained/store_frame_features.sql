-- Compute the view `frame_features` once, for a caller that reads it several times.
-- Inputs: frame_features
-- Outputs: the view frame_features
create or replace temp table frame_feature_rows as
select row_id, verb_id, item_id, columns(* exclude (row_id, verb_id, item_id))::float from frame_features;

create or replace temp view frame_features as from frame_feature_rows;
