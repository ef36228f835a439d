-- What a run learned about single arguments, and how it did on test treebanks.
-- Replacing a run deletes its rows from every table here.

-- For each test treebank and way of deciding: its marked words, those decided, and those decided correctly.
create table if not exists stored_treebank_scores (
    run varchar, gold varchar, statistic varchar, position integer, selected boolean,
    dependents bigint, decided bigint, correct bigint
);

-- Each marked word, with the decision of `valdsl annotate`. A word that several verbs share has one row.
create table if not exists treebank_decisions (
    run varchar, gold varchar, place varchar, verb varchar, label varchar, head varchar, note varchar,
    gold_argument boolean, argument boolean
);

-- What `argument_odds` learned. A label's uses are weighted by their priors, so that sure adjuncts are no evidence.
create table if not exists odds_labels (run varchar, label varchar, rate double);
create table if not exists odds_verbs (run varchar, verb varchar, stem varchar, occurrences double);
create table if not exists odds_pairs (run varchar, verb varchar, label varchar, uses double);
-- Of a label's uses with a head word, the part that one verb has, not counting its first.
create table if not exists odds_phrases (run varchar, verb varchar, label varchar, head varchar, share double);

create table if not exists selected_by_argument_odds (
    run varchar, statistic varchar, verb varchar, frame varchar, count double, score double, accepted boolean
);
