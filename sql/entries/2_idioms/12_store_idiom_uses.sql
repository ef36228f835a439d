-- Assign each use to one idiom: of two in one clause, to that with the higher score.
-- Inputs: $run; candidate_uses, scored_idioms, idiom_lexemes
-- Outputs: rows of stored_idiom_uses
insert into stored_idiom_uses
with
idioms as materialized (from scored_idioms semi join idiom_lexemes using (candidate_id)),

uses as not materialized (select candidate_uses.*, score from candidate_uses join idioms using (candidate_id)),

counts as (
    select candidate_id, frame_id, subject_id, round_double(sum(weight), 6) as use_count
    from uses
    anti join uses as other on other.document_id = uses.document_id and other.sentence = uses.sentence and other.token = uses.token
        and (other.score > uses.score or (other.score = uses.score and other.dependent < uses.dependent))
    group by all
)

select $run, candidate_id, verb_id, form, score, frame_id, subject_id, use_count from counts join idioms using (candidate_id);
