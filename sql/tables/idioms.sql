-- What entries take from the observations alone, so that a change of the lexicon need not compute it again.

-- How often each lemma heads a dependent or a subject, for logDice.
create table if not exists stored_head_counts (run varchar, head_id integer, head_count double);

-- Each idiom's uses, summed by frame and subject.
create table if not exists stored_idiom_uses (
    run varchar, idiom_id integer, verb_id integer, form varchar, score double,
    frame_id integer, subject_id integer, count double
);

-- Each idiom's positions, without the subject. A fixed one has a negative `position_id`.
create table if not exists stored_idiom_alternatives (
    run varchar, idiom_id integer, position_id integer, optional boolean,
    label varchar, lexeme varchar, form varchar, count double
);

-- Each idiom's best examples, from `rank` 1. The other columns are those of `stored_examples`.
create table if not exists stored_idiom_examples (
    run varchar, idiom_id integer, rank integer, document_id integer, sentence integer, token integer, frame_id integer,
    text varchar, spans struct(label integer, start integer, stop integer)[]
);

-- A hash of all that the run's rows in these tables depend on.
create table if not exists stored_idiom_digests (run varchar, digest varchar);
