-- Per-run tables. Replacing a run deletes its rows from every table here.
create table if not exists stored_runs (
    run varchar, number integer, set_id integer, created timestamp, version varchar,
    rules_file varchar, rule_text varchar, parameters varchar, settings varchar,
    corpus_paths varchar[], corpus_fingerprint varchar, corpus_columns varchar[],
    tokens bigint, sentences bigint, sample boolean, inherits boolean
);

-- The source locations of rules and cue lines, which may differ between runs that share observations.
create table if not exists stored_rules (run varchar, number integer, rule varchar, file varchar, line integer);

-- The selected method and the compared ones. A test accepts a frame whose score reaches `critical`.
create table if not exists methods (
    run varchar, statistic varchar, method varchar, selected boolean, position integer,
    critical double, miscue double, miscue_by varchar
);
create table if not exists method_options (
    run varchar, statistic varchar, option varchar, number double, word varchar
);

-- Cutoff 0 is the main one.
create table if not exists cutoffs (
    run varchar, cutoff_id integer, frame_cutoff bigint, pair_cutoff bigint, verb_cutoff bigint
);

create table if not exists maps (run varchar, map varchar, position integer, pattern varchar, value varchar);
create table if not exists decisions (run varchar, verb varchar, frame varchar, accepted boolean);
create table if not exists listed_verbs (run varchar, verb varchar);

create table if not exists dictionaries (
    run varchar, dictionary varchar, path varchar, is_gold boolean, is_calibration boolean
);
create table if not exists dictionary_frames (run varchar, dictionary varchar, verb varchar, frame varchar);
-- A position has one row for each of its alternatives, and any of `labels` fills that alternative.
create table if not exists dictionary_positions (
    run varchar, dictionary varchar, position varchar, argument varchar, labels varchar[]
);

-- Estimated rates. A cue is a frame or a label, as `miscue_by` says.
create table if not exists miscue_rates (run varchar, miscue_by varchar, cue varchar, miscue double);

-- Each method's verdicts on the affirmative verbs' frames. `cut` names the cutoff that stopped a frame.
create table if not exists stored_selections (
    run varchar, statistic varchar, cutoff_id integer, verb varchar, frame varchar,
    count double, score double, accepted boolean, cut varchar, heir varchar
);

create table if not exists scoped_labels (run varchar, measure varchar, label varchar);

-- A dictionary as each measure sees it: items (frames, or single arguments) made of slots that labels fill.
create table if not exists dictionary_slots (
    run varchar, dictionary varchar, measure varchar, name varchar, slot varchar, labels varchar[]
);
create table if not exists dictionary_items (
    run varchar, dictionary varchar, measure varchar, verb varchar, item varchar
);

create table if not exists stored_scores (
    run varchar, gold varchar, measure varchar, statistic varchar, cutoff_id integer, verb varchar,
    found integer, wrong integer, expected integer
);

-- The first stage of `arguments_first`: each label that a verb was seen with.
create table if not exists label_verdicts (
    run varchar, statistic varchar, verb varchar, label varchar,
    count double, sure double, sure_cues double, miscue double, score double, accepted boolean
);

-- The probability that `calibrated` gives each candidate frame.
create table if not exists frame_probabilities (
    run varchar, statistic varchar, verb varchar, frame varchar, probability double
);

-- A hash of all that the selected method's verdicts depend on, if a later run may reuse them.
create table if not exists stored_verdict_digests (run varchar, digest varchar);
